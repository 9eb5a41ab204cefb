#include "src/apps/period_search/job.h"

#include <algorithm>
#include <cmath>

#include "src/apps/period_search/slices.h"

namespace ebbwork::period_search {
namespace {

constexpr std::size_t kTuningPeriods = 10;
constexpr double kLargestMeanDarkPercent = 1;
// A weight of this or more is accepted without another round of tuning.
constexpr double kFinalWeight = 10;

class SearchJob : public sdk::Job {
public:
  explicit SearchJob(SharedMemory data)
      : data_(std::move(data)),
        search_(data_.bytes()),
        state_{.round = {0, search_.first_weight()},
               .tuned = search_.first_weight() >= kFinalWeight} {}

  [[nodiscard]] const SharedMemory& data() const override { return data_; }

  // This is the most that can be needed, which is when every round of tuning fails.
  [[nodiscard]] sdk::Step steps() const override {
    sdk::Step steps = scan_steps();
    for (int round = 0; std::ldexp(search_.first_weight(), round) < kFinalWeight; ++round) {
      steps += round_steps();
    }
    return steps;
  }

  // Opening holds the text and the points a few times over. The reference kernel may keep a
  // kilobyte for each point, which is fifteen times the point itself.
  [[nodiscard]] sdk::Footprint footprint() const override {
    constexpr std::uint64_t kTables = 2 << 20;
    return {8 * data_.bytes().size(), kTables + 15 * data_.bytes().size()};
  }

  [[nodiscard]] sdk::Step ready_steps() const override {
    return state_.round.first_step + (state_.tuned ? scan_steps() : round_steps());
  }

  [[nodiscard]] sdk::Step expected_steps() const override {
    return state_.tuned ? ready_steps() : steps();
  }

  [[nodiscard]] Bytes hints() const override { return encode(Hints{state_.round}); }

  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    for (const Solution& solution : decode<std::vector<Solution>>(slice_output)) take(solution);
    if (!state_.tuned && state_.fits == round_steps()) end_round();
    if (!state_.tuned) return sdk::AfterCommit::kContinue;
    write_lines(outputs);
    return state_.fits == scan_steps() ? sdk::AfterCommit::kEndJob : sdk::AfterCommit::kContinue;
  }

  [[nodiscard]] Bytes save() const override { return encode(kStateVersion, state_); }

  void restore(ByteView bytes) override {
    serial::Reader reader(bytes);
    if (reader.next<std::uint8_t>() != kStateVersion) throw Error("it is from a later version");
    auto state = reader.next<State>();
    reader.expect_end();
    state_ = std::move(state);
  }

private:
  static constexpr std::uint8_t kStateVersion = 1;

  struct State {
    Round round;
    bool tuned = false;
    std::uint64_t fits = 0;                // since the round's first step
    Solution best = {};                    // of the poles so far, at the trial period under way
    std::vector<Solution> unwritten = {};  // the last finished periods

    static auto fields(auto& self) {
      return std::tie(self.round, self.tuned, self.fits, self.best, self.unwritten);
    }
  };

  [[nodiscard]] sdk::Step scan_steps() const { return kPoles * search_.periods(); }
  [[nodiscard]] sdk::Step round_steps() const {
    return kPoles * std::min(kTuningPeriods, search_.periods());
  }

  // The earlier pole wins a tie, and a NaN never wins.
  void take(const Solution& solution) {
    Solution& best = state_.best;
    if (state_.fits % kPoles == 0) {
      const auto points = static_cast<double>(search_.observations().points());
      best = {.rms = kNoFitRms, .chi_square = kNoFitRms * kNoFitRms * points};
    }
    if (solution.rms < best.rms) best = solution;
    if (++state_.fits % kPoles != 0) return;
    if (best.longitude_degrees < 0) best.longitude_degrees += 360;
    if (std::isnan(best.dark_percent)) best.dark_percent = 1;
    state_.unwritten.push_back(best);
  }

  void end_round() {
    double total = 0;
    for (const Solution& solution : state_.unwritten) total += solution.dark_percent;
    state_.tuned = total / static_cast<double>(state_.unwritten.size()) < kLargestMeanDarkPercent;
    if (state_.tuned) return;
    const Round next{state_.round.first_step + round_steps(), 2 * state_.round.weight};
    state_ = {.round = next, .tuned = next.weight >= kFinalWeight};
  }

  void write_lines(sdk::Outputs& outputs) {
    if (state_.unwritten.empty()) return;
    if (state_.unwritten.size() == state_.fits / kPoles) {
      state_.unwritten.front().dark_percent = state_.round.weight;
    }
    std::string text;
    for (const Solution& solution : std::exchange(state_.unwritten, {}))
      text += format_line(solution);
    outputs.append(0, bytes_of(text));
  }

  SharedMemory data_;
  Search search_;
  State state_;
};

}  // namespace

std::unique_ptr<sdk::Job> make_job(const sdk::Input& unit) {
  return std::make_unique<SearchJob>(Search::prepare(parse_unit(unit), unit.name));
}

}  // namespace ebbwork::period_search
