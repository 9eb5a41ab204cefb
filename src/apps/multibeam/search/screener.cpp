#include "src/apps/multibeam/search/screener.h"

#include <algorithm>

#include "kernels/autocorr/autocorr.h"
#include "kernels/pulse/pulse.h"
#include "kernels/spectrum/spectrum.h"
#include "kernels/spike/spike.h"
#include "kernels/triplet/triplet.h"
#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/search/shortlist.h"
#include "src/apps/multibeam/search/sweeper.h"
#include "src/base/serial.h"
#include "src/base/yield.h"
#include "src/planner/plans.h"

namespace ebbwork::multibeam {
namespace {

// One pair's power spectra, and the samples on their way there. Sweeps borrow all of it.
class Workspace {
public:
  static std::size_t bytes_for(const Analysis& analysis) {
    const Settings& settings = analysis.settings();
    std::size_t floats = 2 * (longest_batch(settings) + kStagger) + settings.samples;
    for (const std::size_t length : settings.lengths()) {
      const LengthPlan& plan = analysis.plan(Pair::of(0, length));
      if (plan.swept) floats = std::max(floats, plan.coarse().scratch_size());
    }
    return floats * sizeof(float);
  }

  void fit(const Analysis& analysis) {
    samples_ = analysis.settings().samples;
    batch_ = longest_batch(analysis.settings());
    if (const std::size_t bytes = bytes_for(analysis); bytes > pages_.bytes().size())
      pages_ = Pages(bytes);
  }

  [[nodiscard]] kernels::Samples batch(std::size_t size) const {
    return {floats().first(size), floats().subspan(batch_ + kStagger, size)};
  }
  [[nodiscard]] std::span<float> power() const { return floats().last(samples_); }
  [[nodiscard]] std::span<float> floats() const { return array_of<float>(pages_.bytes()); }

private:
  // The FFT's strides are powers of two. This offset keeps the arrays off each other's cache sets.
  static constexpr std::size_t kStagger = 272;

  static std::size_t longest_batch(const Settings& settings) {
    return batch_size(settings, std::bit_floor(settings.analysis_fft_lengths));
  }

  std::size_t samples_ = 0;
  std::size_t batch_ = 0;
  Pages pages_;
};

class Screener : public sdk::SliceRunner {
public:
  explicit Screener(const planner::Planner& planner)
      : sweeper_(planner),
        dechirp_(planner),
        spectrum_(planner),
        spike_(planner),
        autocorr_(planner),
        gaussian_(planner),
        triplet_(planner),
        pulse_(planner) {}

  Bytes run(const sdk::JobData& data, const sdk::Slice& slice) override {
    const Analysis analysis(data.bytes);
    if (data.id != job_) held_ = {};
    job_ = data.id;
    workspace_.fit(analysis);

    const auto hints = decode<SliceHints>(slice.hints);
    Shortlist shortlist(analysis.settings(), hints.standing);
    sweeper_.take_in(analysis, slice, hints.sweeps, shortlist);
    for (sdk::Step number = slice.first; number < slice.end; ++number) {
      const StepPlan& step = analysis.steps()[number];
      yield();
      shortlist.begin_step(number);
      if (step.opens_pair() || step.pair != held_) screen_spectra(analysis, number, shortlist);
      if (step.opens_pair() && step.pair.gaussians) screen_gaussians(analysis, step, shortlist);
      screen_windows(analysis, step, shortlist);
    }
    SliceOutput output{shortlist.take(), slice.end};
    if (hints.wants_sweeps && Sweeper::has_work(analysis, slice)) {
      held_ = {};
      output.sweeps = sweeper_.make(analysis, slice, shortlist, workspace_.floats());
    }
    return encode(output);
  }

private:
  // Takes each batch through all its kernels while it is in the cache. De-chirping again for each
  // pair costs less than storing the de-chirped samples and reading them back.
  void screen_spectra(const Analysis& analysis, sdk::Step number, Shortlist& shortlist) {
    const StepPlan& step = analysis.steps()[number];
    const LengthPlan& plan = analysis.plan(step.pair);
    const std::size_t length = step.pair.length;
    const std::size_t size = batch_size(analysis.settings(), length);
    const bool keep = step.pair.gaussians || step.pair.pulses || plan.triplets;
    const kernels::Chirp chirp = analysis.chirp(step.pair);
    const kernels::ConstSamples samples = analysis.samples();
    const kernels::Samples batch = workspace_.batch(size);
    auto& dechirp = dechirp_[{size}];
    auto& spectrum = spectrum_[{length}];

    held_ = keep ? step.pair : Pair{};
    for (std::size_t start = 0; start < samples.size(); start += size) {
      if (plan.swept && sweeper_.rules_out(number, start / length)) continue;
      const std::span<float> power = workspace_.power().subspan(keep ? start : 0, size);
      dechirp.run(samples.subspan(start, size), start, chirp, batch);
      spectrum.run(batch, power);
      if (step.opens_pair()) screen_blocks(plan, start / length, power, shortlist);
    }
  }

  void screen_blocks(const LengthPlan& plan, std::size_t first_block, std::span<const float> power,
                     Shortlist& shortlist) {
    const std::size_t length = plan.grid.bins;
    scores_.resize(power.size() / length);
    if (plan.spikes) spike_[{length}].run(power, scores_);
    for (std::size_t b = 0; b < scores_.size(); ++b) {
      if (plan.spikes) shortlist.offer_spike(first_block + b, scores_[b]);
      if (!plan.autocorrs) continue;
      const float peak =
          autocorr_[{length}].run(power.subspan(b * length, length), workspace_.batch(length));
      shortlist.offer_autocorr(first_block + b, peak);
    }
  }

  void screen_gaussians(const Analysis& analysis, const StepPlan& step, Shortlist& shortlist) {
    const kernels::GaussianProblem& problem = analysis.plan(step.pair).gaussian;
    shortlist.offer_first_fits(problem, workspace_.power());
    std::vector<kernels::GaussianFit> fits;
    // The bins are searched in parts, since a bin takes far longer while there is no best score to
    // beat.
    constexpr std::size_t kBinsAtOnce = 256;
    auto& kernel = gaussian_[problem];
    for (std::size_t first = 0; first < problem.bins; first += kBinsAtOnce) {
      yield();
      const kernels::BinRange bins{first, std::min(first + kBinsAtOnce, problem.bins)};
      kernel.run(workspace_.power(), bins, shortlist.gaussian_limits(), fits);
    }
    shortlist.offer_gaussians(fits);
  }

  void screen_windows(const Analysis& analysis, const StepPlan& step, Shortlist& shortlist) {
    const LengthPlan& plan = analysis.plan(step.pair);
    std::vector<kernels::WindowId> triplets;
    if (plan.triplets) {
      triplet_[{plan.grid}].run(workspace_.power(), step.bins(), shortlist.triplet_levels(),
                                triplets);
    }
    for (const kernels::WindowId window : triplets) shortlist.offer_triplet(window);
    if (!step.pair.pulses) return;

    const std::size_t windows = plan.grid.windows();
    scores_.resize(step.bins().size() * windows);
    auto& kernel = pulse_[{plan.grid, std::bit_ceil(step.bins().size())}];
    kernel.run(workspace_.power(), step.bins(), analysis.pulse_thresholds(step.pair),
               shortlist.floor_of(Kind::kPulse), scores_);
    auto score = scores_.begin();
    for (std::uint32_t bin = step.first_bin; bin < step.end_bin; ++bin) {
      for (std::uint32_t index = 0; index < windows; ++index) {
        shortlist.offer_pulse({bin, index}, *score++);
      }
    }
  }

  Sweeper sweeper_;
  planner::Plans<kernels::DechirpProblem> dechirp_;
  planner::Plans<kernels::SpectrumProblem> spectrum_;
  planner::Plans<kernels::SpikeProblem> spike_;
  planner::Plans<kernels::AutocorrProblem> autocorr_;
  planner::Plans<kernels::GaussianProblem> gaussian_;
  planner::Plans<kernels::TripletProblem> triplet_;
  planner::Plans<kernels::PulseProblem> pulse_;

  Workspace workspace_;
  std::uint64_t job_ = 0;
  Pair held_;  // whose spectra the workspace has
  std::vector<float> scores_;
};

}  // namespace

std::size_t screener_bytes(const Analysis& analysis) {
  // The workspace is rounded up to huge pages, and the kernels have tables and buffers.
  constexpr std::size_t kExtra = std::size_t{6} << 20;
  return Workspace::bytes_for(analysis) + kExtra;
}

std::unique_ptr<sdk::SliceRunner> make_screener(const planner::Planner& planner) {
  return std::make_unique<Screener>(planner);
}

}  // namespace ebbwork::multibeam
