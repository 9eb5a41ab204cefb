#include "src/apps/multibeam/opencl/screener.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "kernels/autocorr/opencl.h"
#include "kernels/gaussian/opencl.h"
#include "kernels/pulse/opencl.h"
#include "kernels/spectrum/opencl.h"
#include "kernels/spike/opencl.h"
#include "kernels/triplet/opencl.h"
#include "src/apps/multibeam/opencl/coarse_search.h"
#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/search/shortlist.h"
#include "src/base/serial.h"

namespace ebbwork::multibeam {
namespace {

std::vector<Portion> portions_of(const Analysis& analysis, const sdk::Slice& slice) {
  std::vector<Portion> portions;
  for (sdk::Step number = slice.first; number < slice.end; ++number) {
    const StepPlan& step = analysis.steps()[number];
    if (step.opens_pair()) {
      const LengthPlan& plan = analysis.plan(step.pair);
      portions.push_back({step, number, plan.spikes, plan.autocorrs});
    } else if (portions.empty()) {
      portions.push_back({step, number});
    }
    portions.back().steps.end_bin = step.end_bin;
  }
  return portions;
}

// A faulty device can return anything, and the confirmer does not check a nominee's position.
bool is_possible(const kernels::Hit& hit, const Portion& portion, const LengthPlan& plan) {
  if (!std::ranges::all_of(hit.figures, [](float figure) { return std::abs(figure) < 1e30F; })) {
    return false;
  }
  const StepPlan& steps = portion.steps;
  const bool in_window = steps.bins().contains(hit.place) && hit.index < plan.grid.windows();
  if (hit.search >= kKinds.size()) return false;
  switch (kKinds[hit.search]) {
    case Kind::kPulse:
      return steps.pair.pulses && in_window;
    case Kind::kTriplet:
      return plan.triplets && in_window;
    case Kind::kGaussian:
      return steps.opens_pair() && steps.pair.gaussians && hit.place > 0 &&
             hit.place < plan.grid.bins;
    default:
      return hit.place < plan.grid.rows &&
             (kKinds[hit.search] == Kind::kSpike ? portion.spikes : portion.autocorrs);
  }
}

class OpenclScreener : public sdk::OpenclRunner {
public:
  OpenclScreener(const opencl::Planner& planner, opencl::Queue& queue)
      : queue_(queue),
        coarse_(planner, queue),
        spectrum_(planner, queue),
        spike_(planner, queue),
        autocorr_(planner, queue),
        gaussian_(planner, queue),
        triplet_(planner, queue),
        pulse_(planner, queue),
        hits_(queue) {}

  Bytes run(const sdk::JobData& data, opencl::Mirror& mirror, const sdk::Slice& slice) override {
    const Analysis analysis(data.bytes);
    const auto hints = decode<SliceHints>(slice.hints);
    Pass pass{analysis, mirror, portions_of(analysis, slice),
              Shortlist(analysis.settings(), hints.standing)};
    coarse_.narrow(pass.portions, analysis, mirror, pass.shortlist.block_floors(),
                   hints.forces_coarse_search);
    std::ranges::stable_sort(pass.portions, {}, &Portion::shape);
    upload_chirps(pass);
    offer_first_fits(pass);
    for (const kernels::Hit& hit : hits_.gather([&] { enqueue_batches(pass); })) offer(hit, pass);
    return encode(SliceOutput{pass.shortlist.take(), slice.end});
  }

private:
  // The work on one slice. Kernels know a portion by its place in the list.
  struct Pass {
    const Analysis& analysis;
    opencl::Mirror& mirror;
    std::vector<Portion> portions;
    Shortlist shortlist;
  };

  void upload_chirps(const Pass& pass) {
    std::vector<kernels::Chirp> chirps;
    chirps.reserve(pass.portions.size());
    for (const Portion& portion : pass.portions) {
      chirps.push_back(pass.analysis.chirp(portion.steps.pair));
    }
    kernels::overwrite(queue_, chirps_, std::as_bytes(std::span(chirps)));
  }

  kernels::Spectrograms enqueue_spectra(const Pass& pass, std::size_t first, std::size_t count) {
    const kernels::ConstSamples samples = pass.analysis.samples();
    kernels::reserve(queue_, power_, count * samples.re.size_bytes());
    kernels::Spectrograms batch{power_, count, samples.size()};
    const kernels::Recording recording{pass.mirror.of(samples.re, queue_),
                                       pass.mirror.of(samples.im, queue_), 0, chirps_};
    spectrum_[{pass.portions[first].steps.pair.length}].run(recording, first, batch);
    return batch;
  }

  // These are the only spectra that are read back from the device, and only until the task's first
  // Gaussian has been fitted.
  void offer_first_fits(Pass& pass) {
    if (!pass.shortlist.awaits_first_fit()) return;
    std::vector<std::size_t> order(pass.portions.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&pass](std::size_t i) { return pass.portions[i].first; });
    for (const std::size_t i : order) {
      const StepPlan& steps = pass.portions[i].steps;
      if (!steps.opens_pair() || !steps.pair.gaussians || !pass.shortlist.awaits_first_fit())
        continue;
      const kernels::Spectrograms spectra = enqueue_spectra(pass, i, 1);
      std::vector<float> power(spectra.size);
      queue_.read(spectra.power, std::as_writable_bytes(std::span(power)));
      pass.shortlist.begin_step(pass.portions[i].first);
      pass.shortlist.offer_first_fits(pass.analysis.plan(steps.pair).gaussian, power);
    }
  }

  // Folding takes a work-item for about every second point of every window, and counts in 32 bits.
  [[nodiscard]] std::size_t largest_batch(const Analysis& analysis, const Pair& pair) const {
    const kernels::WindowGrid& grid = analysis.plan(pair).grid;
    const std::size_t points = pair.pulses ? grid.bins * grid.windows() * grid.window : 1;
    return std::clamp<std::size_t>((std::size_t{1} << 30) / points, 1,
                                   kernels::pairs_in_a_batch(queue_.gpu(), grid.bins * grid.rows));
  }

  void enqueue_batches(const Pass& pass) {
    const std::vector<Portion>& portions = pass.portions;
    for (std::size_t first = 0, end = 0; first < portions.size(); first = end) {
      const std::size_t most = largest_batch(pass.analysis, portions[first].steps.pair);
      while (end < std::min(first + most, portions.size()) &&
             portions[end].shape() == portions[first].shape()) {
        ++end;
      }
      enqueue_searches(pass, first, enqueue_spectra(pass, first, end - first));
    }
  }

  void enqueue_searches(const Pass& pass, std::size_t first, const kernels::Spectrograms& batch) {
    using enum Kind;
    const Portion& portion = pass.portions[first];
    const StepPlan& steps = portion.steps;
    const Pair& pair = steps.pair;
    const LengthPlan& plan = pass.analysis.plan(pair);
    const Shortlist& shortlist = pass.shortlist;
    const auto label = [first](Kind kind) {
      return kernels::Label{static_cast<std::uint32_t>(kind), static_cast<std::uint32_t>(first)};
    };
    if (portion.spikes) {
      spike_[{pair.length}].run(batch, shortlist.floor_of(kSpike), hits_, label(kSpike));
    }
    if (portion.autocorrs) {
      autocorr_[{pair.length}].run(batch, shortlist.floor_of(kAutocorr), hits_, label(kAutocorr));
    }
    if (steps.opens_pair() && pair.gaussians) {
      gaussian_[plan.gaussian].run(batch, shortlist.gaussian_limits(), hits_, label(kGaussian));
    }
    if (plan.triplets) {
      triplet_[{plan.grid}].run(batch, steps.bins(), shortlist.triplet_levels(), hits_,
                                label(kTriplet));
    }
    if (pair.pulses) {
      const opencl::Buffer& thresholds =
          pass.mirror.of(pass.analysis.pulse_thresholds(pair), queue_);
      pulse_[{plan.grid, pair.length}].run(batch, steps.bins(), thresholds,
                                           shortlist.floor_of(kPulse), hits_, label(kPulse));
    }
  }

  static void offer(const kernels::Hit& hit, Pass& pass) {
    const Portion* const portion =
        hit.pair < pass.portions.size() ? &pass.portions[hit.pair] : nullptr;
    if (portion == nullptr ||
        !is_possible(hit, *portion, pass.analysis.plan(portion->steps.pair))) {
      throw Error("it finds a signal where there can be none");
    }
    const Kind kind = kKinds[hit.search];
    sdk::Step step = portion->first;
    if (kind == Kind::kTriplet || kind == Kind::kPulse) {
      while (pass.analysis.steps()[step].end_bin <= hit.place) ++step;
    }
    Shortlist& shortlist = pass.shortlist;
    shortlist.begin_step(step);
    switch (kind) {
      case Kind::kSpike:
        shortlist.offer_spike(hit.place, hit.figures[0]);
        break;
      case Kind::kAutocorr:
        shortlist.offer_autocorr(hit.place, hit.figures[0]);
        break;
      case Kind::kGaussian:
        shortlist.offer_gaussians(std::array{kernels::fit_of(hit)});
        break;
      case Kind::kPulse:
        shortlist.offer_pulse({hit.place, hit.index}, hit.figures[0]);
        break;
      case Kind::kTriplet:
        shortlist.offer_triplet({hit.place, hit.index});
        break;
    }
  }

  opencl::Queue& queue_;
  CoarseSearch coarse_;
  opencl::Plans<kernels::SpectrumOnGpu> spectrum_;
  opencl::Plans<kernels::SpikeOnGpu> spike_;
  opencl::Plans<kernels::AutocorrOnGpu> autocorr_;
  opencl::Plans<kernels::GaussianOnGpu> gaussian_;
  opencl::Plans<kernels::TripletOnGpu> triplet_;
  opencl::Plans<kernels::PulseOnGpu> pulse_;

  kernels::Hits hits_;
  opencl::Buffer chirps_;
  opencl::Buffer power_;
};

}  // namespace

std::unique_ptr<sdk::OpenclRunner> make_opencl_screener(const opencl::Planner& planner,
                                                        opencl::Queue& queue) {
  return std::make_unique<OpenclScreener>(planner, queue);
}

}  // namespace ebbwork::multibeam
