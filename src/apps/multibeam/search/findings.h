#pragma once

#include <cstdint>
#include <optional>
#include <tuple>
#include <utility>
#include <vector>

#include "src/apps/multibeam/result/signal.h"
#include "src/apps/multibeam/search/nominee.h"

namespace ebbwork::multibeam {

// The exact state of a search: all that crosses from one pair to the next. Signals are offered in
// the order in which they are reported, and the first of equals stays the best.
class Findings {
public:
  // A `max_signals` of 0 means no limit.
  explicit Findings(std::size_t max_signals = 0) : max_signals_(max_signals) {}

  [[nodiscard]] Standing standing() const;
  [[nodiscard]] bool overflowed() const { return max_signals_ != 0 && reported_ >= max_signals_; }

  // Whether confirming the nominee could change anything.
  [[nodiscard]] bool depends_on(const Nominee& nominee) const;

  // Whether a signal with this score would become the best of its kind.
  [[nodiscard]] bool would_lead(Kind kind, float score, bool reportable) const;
  void set_best(const Signal& signal, float score);

  // Does nothing after an overflow.
  void report(const Signal& signal);

  void note_gaussian_fitted() { gaussian_fitted_ = true; }

  // The signals reported since the last call.
  std::vector<Signal> take_reports() { return std::exchange(unwritten_, {}); }

  [[nodiscard]] std::optional<Signal> best(Kind kind) const;

  static auto fields(auto& self) {
    return std::tie(self.max_signals_, self.reported_, self.gaussian_reported_,
                    self.gaussian_fitted_, self.best_);
  }

private:
  struct Best {
    Signal signal;
    float score = 0;

    static auto fields(auto& self) { return std::tie(self.signal, self.score); }
  };

  [[nodiscard]] float score_to_beat(Kind kind) const;

  std::uint64_t max_signals_;
  std::uint64_t reported_ = 0;
  bool gaussian_reported_ = false;
  bool gaussian_fitted_ = false;
  PerKind<std::optional<Best>> best_;
  std::vector<Signal> unwritten_;
};

}  // namespace ebbwork::multibeam
