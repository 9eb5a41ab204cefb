#include "kernels/pulse/opencl.h"

#include <bit>

#include "ebbwork/cl/pulse.h"
#include "ebbwork/cl/windows.h"
#include "kernels/common/opencl_windows.h"

namespace ebbwork::kernels {
namespace {

// See pulse.cl.
struct FoldTuning {
  enum class Layout : std::uint8_t { kAcrossBins, kAlongTime, kStaged };

  Layout layout = Layout::kAcrossBins;
  std::size_t items = 0;
};
using Layout = FoldTuning::Layout;

std::size_t periods_in(std::size_t window) {
  std::size_t periods = 0;
  for (const std::size_t stretches : {3, 4, 5}) {
    periods += numerators(window, stretches).highest - numerators(window, stretches).floor;
  }
  return periods;
}

// The levels that the kernel is compiled for. Each takes three registers, and each number another
// compilation.
std::size_t most_levels(const PulseProblem& problem) {
  return (fold_levels(std::bit_ceil(problem.grid.window)) + 4) / 5 * 5;
}

class TreePulse : public PulseGpuKernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const device::Gpu& gpu, const PulseProblem& problem,
                                        FoldTuning tuning) {
    constexpr std::size_t kSquareBytes = sizeof(float) * 32 * 33;
    const std::size_t octave = std::bit_ceil(problem.representative().grid.window);
    const bool staged = tuning.layout == Layout::kStaged;

    // Drivers keep a little of the local memory for themselves.
    if (staged && (octave < 4 * tuning.items || octave * sizeof(float) >= gpu.local_bytes)) {
      return std::nullopt;
    }
    const std::optional<double> base =
        estimate_by_items(gpu, tuning.items, kSquareBytes / tuning.items);
    if (!base || tuning.layout == Layout::kAlongTime) return base;
    if (staged) return *base * (gpu.is_cpu ? 2 : 0.7);
    return *base * (octave <= 128 && !gpu.is_cpu ? 0.8 : 1.5);
  }

  TreePulse(opencl::Queue& queue, const PulseProblem& problem, FoldTuning tuning)
      : queue_(queue),
        grid_(problem.grid),
        layout_(tuning.layout),
        program_(program_for(queue, tuning.items, {cl::kWindows, cl::kPulse},
                             fmt::format("-DMOST_LEVELS={} {}", most_levels(problem),
                                         kOptions.at(static_cast<std::size_t>(layout_))))),
        scale_(program_, "scale_windows", tuning.items),
        transpose_(program_, "transpose", tuning.items),
        fold_(program_, "fold_windows", tuning.items),
        collect_(program_, "collect_pulses", tuning.items) {}

  void run(const Spectrograms& batch, BinRange bins, const opencl::Buffer& thresholds, float floor,
           Hits& hits, Label label) override {
    const Windows windows(grid_, bins, batch.pairs, fold_.items());
    const std::size_t periods = periods_in(grid_.window);
    const bool staged = layout_ == Layout::kStaged;
    const std::size_t seats = staged ? fold_.groups_for(periods) * fold_.items() : periods;
    if (windows.count() * seats >= std::size_t{1} << 31) {
      throw OutOfMemory("the windows overlap too much for a GPU");
    }
    const opencl::Buffer& scales = queue_.scratch(1, windows.count() * sizeof(float));
    const opencl::Buffer& scores = queue_.scratch(2, windows.count() * sizeof(float));
    queue_.launch(scale_, windows.strips(), batch.power, windows, scales, scores);

    opencl::Buffer values = batch.power;
    if (layout_ != Layout::kAcrossBins) {
      values = queue_.scratch(0, batch.pairs * bins.size() * grid_.rows * sizeof(float));
      const std::size_t squares = ((bins.size() + 31) / 32) * ((grid_.rows + 31) / 32);
      queue_.launch(transpose_, batch.pairs * squares, batch.power, windows, values);
    }
    queue_.launch(fold_, fold_.groups_for(windows.count() * seats), values, windows, periods, seats,
                  fold_levels(grid_.window), thresholds, scales, std::max(floor, 0.0F), scores,
                  opencl::Local{(staged ? grid_.window : 1) * sizeof(float)});
    queue_.launch(collect_, collect_.groups_for(windows.count()), scores, windows, hits.buffer(),
                  label);
  }

private:
  // In the order of Layout.
  static constexpr std::array kOptions = {"-DACROSS_BINS", "", "-DSTAGED"};

  opencl::Queue& queue_;
  WindowGrid grid_;
  Layout layout_;
  cl_program program_;
  opencl::Kernel scale_;
  opencl::Kernel transpose_;
  opencl::Kernel fold_;
  opencl::Kernel collect_;
};

class PulseAdapter : public PulseProblem::Kernel {
public:
  PulseAdapter(const PulseProblem& problem, PulseGpuKernel& kernel, opencl::Queue& queue)
      : windows_(problem.grid.windows()), kernel_(kernel), queue_(queue) {}

  void run(std::span<const float> power, BinRange bins, std::span<const float> thresholds,
           float floor, std::span<float> scores) override {
    const opencl::Buffer on_device = queue_.upload(std::as_bytes(thresholds));
    const auto search = [&](const Spectrograms& batch, Hits& hits, Label label) {
      kernel_.run(batch, bins, on_device, floor, hits, label);
    };
    std::vector<float> table(scores.size());
    for (const Hit& hit : hits_in(power, queue_, search)) {
      table.at((hit.place - bins.first) * windows_ + hit.index) += hit.figures[0];
    }
    std::ranges::copy(table, scores.begin());
  }

private:
  std::size_t windows_;
  PulseGpuKernel& kernel_;
  opencl::Queue& queue_;
};

}  // namespace

const PulseOnGpu::Variants& PulseOnGpu::variants() {
  static const Variants list = [] {
    Variants all;
    for (const std::size_t items : {64, 256}) {
      const auto add = [&](const char* name, Layout layout) {
        all.push_back(
            variant_of<TreePulse>(fmt::format("{}/{}", name, items), FoldTuning{layout, items}));
      };
      add("across_bins", Layout::kAcrossBins);
      add("along_time", Layout::kAlongTime);
      add("staged", Layout::kStaged);
    }
    return all;
  }();
  return list;
}

planner::CheckResults PulseOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                             opencl::Queue& queue) {
  PulseAdapter adapter(problem, kernel, queue);
  return problem.run_checks(adapter);
}

// The work grows with the square of the window, so a benchmark of long windows takes only enough of
// them to fill the device.
planner::Benchmark PulseOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                         opencl::Queue& queue) {
  const WindowGrid& grid = problem.grid;
  const std::size_t budget = std::size_t{queue.gpu().compute_units} << 26;
  const std::size_t affordable =
      std::max<std::size_t>(budget / (grid.windows() * grid.window * grid.window), 1);
  const BinRange bins{0, std::min(affordable, grid.bins)};
  const std::vector<float> thresholds = thresholds_favouring(0, grid.window);
  return benchmark_on_noise(
      grid.rows * grid.bins, std::clamp<std::size_t>(affordable / grid.bins, 1, kBenchmarkPairs),
      queue,
      [&kernel, bins, on_device = queue.upload(std::as_bytes(std::span(thresholds)))](
          const Spectrograms& batch, Hits& hits, Label label) {
        kernel.run(batch, bins, on_device, 3, hits, label);
      });
}

}  // namespace ebbwork::kernels
