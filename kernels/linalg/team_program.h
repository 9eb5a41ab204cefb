// The host's side of team.cl and conclusion.cl.
#pragma once

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/linalg/opencl.h"
#include "src/device/opencl/kernel_cache.h"

namespace ebbwork::kernels {

// The kernels of one source, for one type and tuning.
class TeamProgram : public opencl::KernelCache {
public:
  // The work of a phase: it has that many indices to share, and each takes about `length` steps.
  struct Phase {
    std::size_t indices = 0;
    std::size_t length = 0;
  };

  TeamProgram(opencl::Queue& queue, std::string source, const LinalgProblem& problem,
              TeamTuning tuning)
      : KernelCache(queue),
        source_(std::move(source)),
        complex_(problem.complex),
        single_(problem.single),
        tuning_(tuning) {}

  [[nodiscard]] const TeamTuning& tuning() const { return tuning_; }

  // The kernel is built with `options` when it is first used.
  opencl::Kernel& kernel(const char* name, std::string_view options = "");

  // What the kernels work on. All numbers are doubles, whatever the problem's precision.
  struct Buffers {
    opencl::Buffer matrices;
    opencl::Buffer sides;
    opencl::Buffer results;
    opencl::Buffer vectors;
    opencl::Buffer verdicts;
  };

  // Allocates the results, and calls `compute`. Then it flags the matrices whose results are not
  // finite, and fills the results of all flagged ones with NaN.
  DeviceResults make_results(const LinalgProblem& problem, const opencl::Buffer& matrices,
                             const opencl::Buffer& sides,
                             const std::function<void(const Buffers&)>& compute);

  // Calls run(first, count, sheets) for each part of a batch whose sheets fit into memory.
  void in_parts(std::size_t count, std::size_t sheet_bytes,
                const std::function<void(std::size_t, std::size_t, const opencl::Buffer&)>& run);

  // Runs that many phases for each of `count` matrices, in as many launches as keep those short.
  template <class... Arguments>
  void run_phases(opencl::Kernel& kernel, std::size_t count, std::size_t phases, Phase phase,
                  const Arguments&... arguments) {
    constexpr std::size_t kFewestInALaunch = 32;
    const std::size_t groups = kernel.groups_for(phase.indices);
    const std::size_t fitting = tuning_.most_steps / (groups * phase.length);
    const bool spread = tuning_.team > 1 && groups > 1 && fitting < kFewestInALaunch;
    const std::size_t at_once = spread ? 1 : std::clamp<std::size_t>(fitting, 1, phases);
    kernel.set_operations_per_group(operations_in(phase.length * (spread ? 1 : at_once * groups)));
    for (std::size_t first = 0; first < phases; first += at_once) {
      queue().launch(kernel, count * (spread ? groups : 1), spread ? groups : 1,
                     range(first, std::min(first + at_once, phases)), arguments...);
    }
  }

  // Launches a kernel that has a budget until no matrix is unfinished. Each unit of the budget
  // takes that many steps.
  template <class... Arguments>
  void run_with_budget(opencl::Kernel& kernel, std::size_t count, std::size_t steps,
                       const Arguments&... arguments) {
    const opencl::Buffer flag{queue().scratch(1, sizeof(cl_uint)).memory, sizeof(cl_uint)};
    kernel.set_operations_per_group(operations_in(tuning_.most_steps));
    for (cl_uint unfinished = 1; unfinished != 0;) {
      queue().clear(flag);
      queue().launch(kernel, count, std::max<std::size_t>(tuning_.most_steps / steps, 1), flag,
                     arguments...);
      queue().read(flag, std::as_writable_bytes(std::span(&unfinished, 1)));
    }
  }

  // As a kernel's argument: the phases from `begin` up to `end`.
  static std::array<cl_uint, 2> range(std::size_t begin, std::size_t end) {
    return {static_cast<cl_uint>(begin), static_cast<cl_uint>(end)};
  }

private:
  // Of a work-group whose members each take that many steps.
  [[nodiscard]] std::size_t operations_in(std::size_t steps) const {
    return steps * tuning_.team * (complex_ ? 4 : 2);
  }

  std::string source_;
  bool complex_;
  bool single_;
  TeamTuning tuning_;
};

}  // namespace ebbwork::kernels
