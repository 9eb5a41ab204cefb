// held(), linger(), latch() and keepBelow(): the functions that remember something between
// evaluations.

#include <utility>

#include "rules/language/expressions.h"
#include "src/base/hasher.h"

namespace ebbwork::rules {
namespace {

// A proportional-integral controller. It works on the error as a share of the target, so the same
// gains suit degrees, watts and revolutions. They are tuned for anything from a reading that
// follows the load at once to one that lags by a minute.
class ThrottleController {
public:
  // Returns the throttle, in percent, that brings `reading` down to `target`.
  double operator()(const Evaluation& evaluation, double reading, double target) {
    // In a branch that is not taken the throttle has no effect, so the integral must not grow.
    if (!evaluation.live()) *this = {};
    if (!known(reading) || !known(target) || target <= 0) return kUnknown;
    // No single reading, however wild, counts for more than twice the target.
    const double error = std::clamp(1 - reading / target, -1.0, 1.0);
    const Seconds step =
        known(smoothed_) ? std::min(evaluation.time - last_time_, kLongestStep) : Seconds(0);
    smoothed_ =
        or_else(smoothed_ + (error - smoothed_) * (1 - std::exp(-step / kSmoothing)), error);
    integral_ = std::clamp(integral_ + kIntegralGainPerS * smoothed_ * step.count(), 0.0, 1.0);
    last_time_ = evaluation.time;
    return std::round(1000 * std::clamp(integral_ + kProportionalGain * smoothed_, 0.0, 1.0)) / 10;
  }

private:
  static constexpr double kProportionalGain = 1.5;
  static constexpr double kIntegralGainPerS = 0.1;
  static constexpr Seconds kSmoothing{5};

  // A longer gap between two readings means that the process stalled, and counts only this much.
  static constexpr Seconds kLongestStep{2};

  Instant last_time_;
  double smoothed_ = kUnknown;
  double integral_ = 1;
};

Operand parse_timer(Parser& parser, const auto& timer) {
  parse_expression(parser, Type::kTruth);
  parser.require(",");
  parse_expression(parser, Type::kDuration);
  parser.emit_binary(timer);
  return {Type::kTruth};
}

}  // namespace

// A condition that is true at the first evaluation counts as having held for long enough.
Operand parse_held(Parser& parser, const Token& /*name*/) {
  return parse_timer(
      parser, [last_false = Instant::min()](const Evaluation& evaluation, double condition,
                                            double duration_s) mutable {
        if (condition != 1) last_false = evaluation.time;
        return condition != 1 ? condition
                              : operation<std::greater_equal<>>(
                                    (evaluation.time - last_false).count(), duration_s);
      });
}

Operand parse_linger(Parser& parser, const Token& /*name*/) {
  return parse_timer(parser,
                     [last_true = Instant::min()](const Evaluation& evaluation, double condition,
                                                  double duration_s) mutable {
                       if (condition == 1) last_true = evaluation.time;
                       return (evaluation.time - last_true).count() < duration_s ? 1 : condition;
                     });
}

// A latch goes by its text, so it keeps its state when other lines of the file change.
Operand parse_latch(Parser& parser, const Token& name) {
  parse_expression(parser, Type::kTruth);
  parser.require(",");
  parse_expression(parser, Type::kTruth);
  const Span span = parser.since(name.span);
  const std::string text = parser.source().text.substr(span.begin, span.end - span.begin);
  const std::string key =
      fmt::format("{:016x}-{}", hash_of(bytes_of(text)), ++parser.state.latch_calls[text]);
  ++parser.state.program.latches;
  parser.emit_binary([key](Evaluation& evaluation, double start, double end) {
    const bool is_set = start == 1 || (evaluation.earlier_latches.contains(key) && end != 1);
    if (is_set) evaluation.latches.insert(key);
    return is_set ? 1 : start;
  });
  return {Type::kTruth};
}

Operand parse_keep_below(Parser& parser, const Token& /*name*/) {
  const bool nested = std::exchange(parser.state.in_keep_below, true);
  const Operand reading = parse_expression(parser, Type::kNumber);
  parser.require(",");
  const Operand target = parse_expression(parser, Type::kNumber);
  parser.state.in_keep_below = nested;
  if (target.constant.value_or(1) <= 0) parser.fail(target.span, "the target must be above 0");
  if (reading.constant) {
    parser.warn(
        reading.span,
        "the reading comes first and then the target, as in keepBelow(cpuTemperature, 75C)");
  }
  parser.emit_binary(ThrottleController());
  return {Type::kNumber};
}

}  // namespace ebbwork::rules
