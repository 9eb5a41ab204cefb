#include "src/apps/multibeam/search/sweeper.h"

#include <algorithm>

namespace ebbwork::multibeam {
namespace {

bool exceeds(const SweepOutcome::Bounds& bounds, kernels::BlockScores floors) {
  return bounds.spike > floors.spike || bounds.autocorr > floors.autocorr;
}

std::span<const Sweep> sweeps_in(const Analysis& analysis, const sdk::Slice& slice) {
  const std::span<const Sweep> all = analysis.sweeps();
  return {std::ranges::lower_bound(all, slice.first, {}, &Sweep::step),
          std::ranges::lower_bound(all, slice.end, {}, &Sweep::step)};
}

}  // namespace

bool Sweeper::has_work(const Analysis& analysis, const sdk::Slice& slice) {
  return !sweeps_in(analysis, slice).empty();
}

std::vector<SweepOutcome> Sweeper::make(const Analysis& analysis, const sdk::Slice& slice,
                                        const Shortlist& shortlist, std::span<float> scratch) {
  std::vector<SweepOutcome> outcomes;
  for (const Sweep& sweep : sweeps_in(analysis, slice)) {
    outcomes.push_back(
        make_one(analysis, &sweep - analysis.sweeps().data(), shortlist.block_floors(), scratch));
    // One that rules out little is not worth its room in the hints.
    if (outcomes.back().open.size() > sweep.count / 2) outcomes.pop_back();
  }
  return outcomes;
}

SweepOutcome Sweeper::make_one(const Analysis& analysis, std::size_t number,
                               kernels::BlockScores floors, std::span<float> scratch) {
  const std::span<const std::uint32_t> served = analysis.steps_served_by(number);
  const Pair& first = analysis.steps()[served.front()].pair;
  std::vector<kernels::Chirp> chirps;
  for (const std::uint32_t step : served)
    chirps.push_back(analysis.chirp(analysis.steps()[step].pair));
  if (first.chirp < 0) std::ranges::reverse(chirps);
  std::vector<kernels::BlockScores> scores(chirps.size());
  const std::size_t start = std::size_t{analysis.sweeps()[number].block} * first.length;
  coarse_[analysis.plan(first).coarse()].run(analysis.samples().subspan(start, first.length), start,
                                             chirps, floors, scores, scratch);
  if (first.chirp < 0) std::ranges::reverse(scores);

  SweepOutcome outcome{static_cast<std::uint32_t>(number)};
  for (std::size_t i = 0; i < served.size(); ++i) {
    const SweepOutcome::Bounds bounds{served[i], scores[i].spike, scores[i].autocorr};
    if (exceeds(bounds, floors)) outcome.open.push_back(bounds);
  }
  return outcome;
}

void Sweeper::take_in(const Analysis& analysis, const sdk::Slice& slice,
                      const std::vector<SweepOutcome>& outcomes, const Shortlist& shortlist) {
  const kernels::BlockScores floors = shortlist.block_floors();
  ruled_out_.clear();
  for (const auto& [sweep, open] : outcomes) {
    const std::span<const std::uint32_t> served = analysis.steps_served_by(sweep);
    for (auto step = std::ranges::lower_bound(served, slice.first);
         step != served.end() && *step < slice.end; ++step) {
      const auto bounds = std::ranges::lower_bound(open, *step, {}, &SweepOutcome::Bounds::step);
      if (bounds == open.end() || bounds->step != *step || !exceeds(*bounds, floors))
        ruled_out_.emplace_back(*step, analysis.sweeps()[sweep].block);
    }
  }
  std::ranges::sort(ruled_out_);
}

bool Sweeper::rules_out(sdk::Step step, std::size_t block) const {
  return std::ranges::binary_search(ruled_out_, std::pair(step, block));
}

void SweepStore::add_from_cpu(const Analysis& analysis, const SliceOutput& output) {
  slices_to_wait_ = std::max(slices_to_wait_ - 1, 0);
  outcomes_.insert(outcomes_.end(), output.sweeps.begin(), output.sweeps.end());
  std::erase_if(outcomes_, [&](const SweepOutcome& outcome) {
    return analysis.steps_served_by(outcome.sweep).back() < output.end;
  });
}

void SweepStore::note_gpu_slice() {
  slices_to_wait_ = 200;
  outcomes_.clear();
}

}  // namespace ebbwork::multibeam
