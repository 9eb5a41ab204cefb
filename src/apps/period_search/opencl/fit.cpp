#include "src/apps/period_search/opencl/fit.h"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "ebbwork/cl/body.h"
#include "ebbwork/cl/brightness.h"
#include "ebbwork/cl/equations.h"
#include "ebbwork/cl/fit.h"
#include "ebbwork/cl/steps.h"
#include "src/apps/period_search/fit/checks.h"

namespace ebbwork::period_search {
namespace {

// fit.cl reads these as the host stores them.
static_assert(sizeof(CurveHeader) == 40 && sizeof(PointBatch) == 9 * sizeof(Column));

// These two match the structs of the same names in fit.cl.
struct FitState {
  Evaluation current = {};
  Evaluation latest = {};
  double damping = 0;
  double record = kFirstRecord;
  double gain = kFirstGain;
  std::uint32_t evaluations = 0;
  std::uint16_t moved = 0;
  std::uint16_t finished = 0;
};

struct Setup {
  double epoch_angle = 0;
  double gap_scale = 0;
  double damping_factor = 0;
  double least_gain = 0;
  std::array<std::uint64_t, 2> free = {};
  std::uint32_t least_steps = 0;
  std::uint32_t most_steps = 0;
  std::uint32_t points = 0;
  std::uint32_t curves = 0;
  std::uint32_t batches = 0;
  std::uint32_t chunks = 0;
  std::uint32_t chunk_batches = 0;
  std::array<std::uint32_t, 7> workspace = {};  // where each array ends, in doubles
};

constexpr std::size_t parts_of(std::size_t count, std::size_t each) {
  return (count + each - 1) / each;
}

// The sizes that are compiled into the kernels.
struct Sizes {
  explicit Sizes(const Resolution& resolution)
      : facets(resolution.rows * resolution.rows),
        parameters(kShape + resolution.harmonics().size()) {}

  [[nodiscard]] std::size_t columns() const { return 1 + parameters; }
  [[nodiscard]] std::size_t triangle() const { return columns() * (columns() + 1) / 2; }
  [[nodiscard]] std::size_t side() const { return parts_of(columns(), 4); }
  [[nodiscard]] std::size_t tiles() const { return side() * (side() + 1) / 2; }

  std::size_t facets;
  std::size_t parameters;
};

// Drivers keep a little of the local memory for themselves.
bool fits_local_memory(std::size_t doubles, const device::Gpu& gpu) {
  return doubles * sizeof(double) + 256 <= gpu.local_bytes;
}

Setup setup_for(const Observations& observations, const FitSettings& settings, const Sizes& sizes) {
  const auto narrow = [](std::size_t count) { return static_cast<std::uint32_t>(count); };
  const std::size_t curves = observations.curves.size();
  const std::size_t batches = observations.batches.size();
  // More chunks give more work-groups, but the solver has to add them all up.
  const std::size_t chunk_batches = std::max<std::size_t>(parts_of(batches + 1, 32), 16);
  const std::size_t chunks = parts_of(batches + 1, chunk_batches);
  Setup setup{.epoch_angle = settings.epoch_angle,
              .gap_scale = settings.gap_scale,
              .damping_factor = settings.damping_factor,
              .least_gain = settings.stop.least_gain,
              .least_steps = narrow(settings.stop.least_steps),
              .most_steps = narrow(settings.stop.most_steps),
              .points = narrow(observations.points()),
              .curves = narrow(curves),
              .batches = narrow(batches),
              .chunks = narrow(chunks),
              .chunk_batches = narrow(chunk_batches)};
  for (std::size_t i = 0; i < settings.free.size(); ++i) {
    setup.free.at(settings.free[i] / 64) |= std::uint64_t{1} << settings.free[i] % 64;
  }
  // These are the arrays of a Fit, from its body on. Each starts on a cache line.
  const std::array lengths = {10 + 2 * kImages * sizes.facets,
                              batches * kBatch,
                              2 * curves,
                              curves * sizes.columns(),
                              (batches + 1) * sizes.columns() * kBatch,
                              chunks * sizes.triangle(),
                              sizes.triangle()};
  for (std::size_t i = 0, end = 0; i < lengths.size(); ++i) {
    end += parts_of(lengths[i], 16) * 16;
    setup.workspace.at(i) = narrow(end);
  }
  return setup;
}

cl_program program_for(const Resolution& resolution, std::size_t items, opencl::Queue& queue) {
  const Sizes sizes(resolution);
  std::vector<std::size_t> parities;
  for (const Harmonic& harmonic : resolution.harmonics()) parities.push_back(harmonic.parity());
  const bool in_local = fits_local_memory(sizes.triangle() + sizes.columns(), queue.gpu());
  const std::string definitions = fmt::format("#define PARITIES {}\n", fmt::join(parities, ", "));
  return queue.context().program(
      {definitions, cl::kFit, cl::kBody, cl::kBrightness, cl::kSteps, cl::kEquations},
      fmt::format("-DITEMS={} -DFACETS={} -DHARMONICS={}{}", items, sizes.facets, parities.size(),
                  in_local ? " -DMATRIX_IN_LOCAL" : ""));
}

// Runs all the fits of a batch side by side, with a launch for each part of a step. The points of
// one fit are spread over many work-groups, so a few fits fill a device, and launches stay short
// however many points there are. The host waits only for the results.
class LockstepFit : public FitGpuKernel {
public:
  static std::optional<double> estimate(const device::Gpu& gpu, const FitProblem& problem,
                                        std::size_t items) {
    const std::size_t stage = 4 * Sizes(problem.resolution).side() * (kBatch + 1);
    if (!gpu.has_doubles() || items > gpu.most_items || !fits_local_memory(stage, gpu))
      return std::nullopt;
    return (items == 128) != gpu.is_cpu ? 1 : 2;
  }

  LockstepFit(opencl::Queue& queue, const FitProblem& problem, std::size_t items)
      : queue_(queue),
        sizes_(problem.resolution),
        items_(items),
        program_(program_for(problem.resolution, items, queue)) {
    const std::vector<Harmonic> harmonics = problem.resolution.harmonics();
    const std::vector<Facet> facets = first_octant(problem.resolution.rows);
    std::vector<double> values;
    for (const Facet& facet : facets) {
      for (const Harmonic& harmonic : harmonics) values.push_back(harmonic.at(facet.normal));
    }
    facets_ = queue.upload(std::as_bytes(std::span(facets)));
    harmonics_ = queue.upload(std::as_bytes(std::span(values)));
  }

  std::vector<FitResult> run(const DeviceObservations& observations, const FitSettings& settings,
                             std::span<const Parameters> starts) override {
    const Setup setup = setup_for(observations.on_host, settings, sizes_);
    const device::Gpu& gpu = queue_.gpu();
    const std::size_t room = std::bit_floor(std::min<std::size_t>(
        {gpu.largest_buffer_bytes, gpu.memory_bytes / 20, std::size_t{gpu.compute_units} << 24}));
    const std::size_t most =
        std::max<std::size_t>(room / (setup.workspace.back() * sizeof(double)), 1);
    std::vector<FitResult> results;
    for (std::size_t first = 0; first < starts.size(); first += most) {
      run_batch(observations, setup, settings.first_damping,
                starts.subspan(first, std::min(most, starts.size() - first)), results);
    }
    return results;
  }

private:
  // What each kernel is given, besides the mesh.
  struct Batch {
    std::size_t fits;
    const DeviceObservations& observations;
    const Setup& setup;
    opencl::Buffer states;
    opencl::Buffer parameters;  // [fit][accepted, trial][parameter]
    opencl::Buffer workspaces;
  };

  void run_batch(const DeviceObservations& observations, const Setup& setup, double damping,
                 std::span<const Parameters> starts, std::vector<FitResult>& results) {
    std::vector<FitState> states(starts.size(), {.damping = damping});
    std::vector<double> parameters;
    for (std::size_t i = 0; i < 2 * starts.size(); ++i) {
      parameters.insert(parameters.end(), starts[i / 2].data(),
                        starts[i / 2].data() + sizes_.parameters);
    }
    const Batch batch{starts.size(),
                      observations,
                      setup,
                      queue_.scratch(0, std::span(states).size_bytes()),
                      queue_.scratch(1, std::span(parameters).size_bytes()),
                      queue_.scratch(2, starts.size() * setup.workspace.back() * sizeof(double))};
    queue_.write(batch.states, std::as_bytes(std::span(states)));
    queue_.write(batch.parameters, std::as_bytes(std::span(parameters)));

    evaluate(batch);
    for (std::size_t step = 0; step < std::max(setup.least_steps, setup.most_steps); ++step) {
      make_trial(batch);
      evaluate(batch);
    }

    queue_.read(batch.states, std::as_writable_bytes(std::span(states)));
    queue_.read(batch.parameters, std::as_writable_bytes(std::span(parameters)));
    for (std::size_t i = 0; i < starts.size(); ++i) {
      Parameters accepted{};
      std::copy_n(&parameters[2 * i * sizes_.parameters], sizes_.parameters, accepted.begin());
      results.push_back(
          FitResult::of(accepted, states[i].current, states[i].latest.total_area, setup.points));
    }
  }

  void evaluate(const Batch& batch) {
    const Setup& setup = batch.setup;
    launch(batch, shape_, 1, sizes_.facets * (sizes_.parameters + 300));
    launch(batch, predict_, parts_of(setup.batches * kBatch, items_), items_ * sizes_.facets * 60);
    launch(batch, score_, setup.curves, 4 * std::size_t{setup.points} / setup.curves);
    launch(batch, judge_, 1, 6 * sizes_.facets * sizes_.parameters);
  }

  void make_trial(const Batch& batch) {
    const Setup& setup = batch.setup;
    const std::size_t columns = sizes_.columns();
    launch(batch, differentiate_, parts_of(setup.batches * kBatch, items_),
           items_ * sizes_.facets * (60 + 2 * columns));
    launch(batch, shift_, setup.curves * parts_of(columns * kBatch, items_),
           items_ * setup.batches / setup.curves);
    launch(batch, sum_, setup.chunks * parts_of(sizes_.tiles(), items_),
           items_ * setup.chunk_batches * kBatch * 16);
    launch(batch, solve_, 1, sizes_.triangle() * (setup.chunks + columns));
  }

  // Each fit gets that many work-groups, of about that many operations each.
  void launch(const Batch& batch, opencl::Kernel& kernel, std::size_t groups,
              std::size_t operations) {
    kernel.set_operations_per_group(operations);
    queue_.launch(kernel, batch.fits * groups, batch.setup, batch.states, batch.parameters,
                  batch.workspaces, batch.observations.batches, batch.observations.curves, facets_,
                  harmonics_);
  }

  opencl::Queue& queue_;
  Sizes sizes_;
  std::size_t items_;
  cl_program program_;
  opencl::Buffer facets_;
  opencl::Buffer harmonics_;
  opencl::Kernel shape_{program_, "shape_body", items_};
  opencl::Kernel predict_{program_, "predict_points", items_};
  opencl::Kernel score_{program_, "score_curves", items_};
  opencl::Kernel judge_{program_, "judge_trial", items_};
  opencl::Kernel differentiate_{program_, "differentiate_points", items_};
  opencl::Kernel shift_{program_, "find_shifts", items_};
  opencl::Kernel sum_{program_, "sum_equations", items_};
  opencl::Kernel solve_{program_, "solve_equations", items_};
};

DeviceObservations upload(const Observations& observations, opencl::Queue& queue) {
  return {observations, queue.upload(std::as_bytes(observations.curves)),
          queue.upload(std::as_bytes(observations.batches))};
}

}  // namespace

const FitOnGpu::Variants& FitOnGpu::variants() {
  static const Variants list = {variant_of<LockstepFit>("lockstep/64", std::size_t{64}),
                                variant_of<LockstepFit>("lockstep/128", std::size_t{128})};
  return list;
}

// The fit that is checked comes after another one in its batch.
planner::CheckResults FitOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                           opencl::Queue& queue) {
  return check_fits(problem, [&](const Observations& observations, const FitSettings& settings) {
    std::array starts = {settings.start, settings.start};
    starts.front()[kLongitude] += 1;
    return kernel.run(upload(observations, queue), settings, starts).back();
  });
}

planner::Benchmark FitOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                       opencl::Queue& queue) {
  const auto fit = std::make_shared<TypicalFit>(problem.representative());
  return [&kernel, fit, observations = upload(fit->observations(), queue),
          starts = std::vector(4 * std::size_t{queue.gpu().compute_units}, fit->settings.start)] {
    kernel.run(observations, fit->settings, starts);
  };
}

}  // namespace ebbwork::period_search
