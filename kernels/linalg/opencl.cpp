#include "kernels/linalg/opencl.h"

#include "ebbwork/cl/elimination.h"
#include "ebbwork/cl/reduction.h"
#include "ebbwork/cl/results.h"
#include "ebbwork/cl/schur.h"
#include "ebbwork/cl/sheet.h"
#include "ebbwork/cl/team.h"
#include "ebbwork/cl/triangular.h"
#include "ebbwork/cl/tridiagonal.h"
#include "kernels/common/opencl_arrays.h"
#include "kernels/linalg/elimination.h"
#include "src/device/opencl/kernel_cache.h"

namespace ebbwork::kernels {
namespace {

// The kernels of one source, for one type and one size of team.
class TeamProgram : public opencl::KernelCache {
public:
  TeamProgram(opencl::Queue& queue, std::string source, const LinalgProblem& problem,
              std::size_t team)
      : KernelCache(queue), source_(std::move(source)), complex_(problem.complex), team_(team) {}

  [[nodiscard]] DeviceResults allocate_results(const LinalgProblem& problem) const {
    const OperandBytes bytes = problem.bytes();
    DeviceResults out{
        queue().allocate(problem.count * bytes.result), {}, queue().allocate(problem.count)};
    out.statuses.bytes = problem.count;
    if (problem.vectors) out.vectors = queue().allocate(problem.count * bytes.vectors);
    return out;
  }

  // The kernel is built with `options` when it is first used. Each value of `copy` gives a separate
  // kernel, which sizes its launches by its own timings.
  opencl::Kernel& kernel(const char* name, const std::string& options = "", int copy = 0) {
    return get(name, team_, {cl::kTeam, source_},
               fmt::format("-DCOMPLEX={} -DTEAM={} {}", complex_ ? 1 : 0, team_, options), copy);
  }

  // Calls launch(first, count, scratch) for each part of a batch whose scratch memory fits.
  template <class Launch>
  void in_parts(std::size_t count, std::size_t scratch_bytes, const Launch& launch) {
    const device::Gpu& gpu = queue().gpu();
    const std::size_t room = std::bit_floor(std::min<std::size_t>(
        {gpu.largest_buffer_bytes, gpu.memory_bytes / 8, std::size_t{gpu.compute_units} << 22}));
    const std::size_t most = std::clamp<std::size_t>(room / scratch_bytes, 1, count);
    const opencl::Buffer& scratch = queue().scratch(0, most * scratch_bytes);
    for (std::size_t first = 0; first < count; first += most) {
      launch(first, std::min(most, count - first), scratch);
    }
  }

private:
  std::string source_;
  bool complex_;
  std::size_t team_;
};

// A CPU runtime gains nothing from a larger team, and a GPU is never given a work-group of one.
std::optional<double> estimate_for_team(const device::Gpu& gpu, const LinalgProblem& problem,
                                        std::size_t team) {
  if (!gpu.has_doubles() || team > gpu.most_items || (team == 1 && !gpu.is_cpu))
    return std::nullopt;
  if (gpu.is_cpu) return team;
  return (team > 32) == (problem.representative().size > 32) ? 1 : 2;
}

class TeamElimination : public LinalgGpuKernel {
public:
  struct Tuning {
    std::size_t team;
    bool local;  // the matrix is in local memory, if it fits
  };

  static std::optional<double> estimate(const device::Gpu& gpu, const LinalgProblem& problem,
                                        Tuning tuning) {
    const std::optional<double> cost = estimate_for_team(gpu, problem, tuning.team);
    if (!cost || problem.operation > Operation::kInverse) return std::nullopt;
    return *cost * (tuning.local ? 0.9 : 1);
  }

  TeamElimination(opencl::Queue& queue, const LinalgProblem& problem, Tuning tuning)
      : program_(queue, source(), problem, tuning.team), local_(tuning.local) {}

  DeviceResults run(const LinalgProblem& problem, const opencl::Buffer& matrices,
                    const opencl::Buffer& sides) override {
    const std::size_t n = problem.size;
    const std::size_t stride = (problem.has_sides() ? n + problem.columns + 1 : n) | 1;
    const std::size_t sheet_bytes = (n * stride + 4 * n) * (problem.complex ? 16 : 8);
    // The team's `votes` array takes up to half of the 2048 spare bytes, and drivers keep some
    // local memory for themselves.
    const bool local = local_ && sheet_bytes + 2048 <= program_.queue().gpu().local_bytes;
    opencl::Kernel& kernel = program_.kernel("eliminate", local ? "-DIN_LOCAL" : "");
    DeviceResults out = program_.allocate_results(problem);
    const auto launch = [&](std::size_t first, std::size_t count, const auto& sheets) {
      program_.queue().launch(kernel, count, opencl::Ulong{first}, n, problem.columns, stride,
                              matrices, sides, sheets, out.results, out.statuses);
    };
    if (local) {
      launch(0, problem.count, opencl::Local{sheet_bytes});
    } else {
      program_.in_parts(problem.count, sheet_bytes, launch);
    }
    return out;
  }

private:
  static std::string source() {
    return fmt::format(
        "#define WORST_CONDITION {:a}\n#define SUSPECT_CONDITION {:a}\n#define PROBE_SCALE "
        "{:a}\n{}",
        linalg::kWorstCondition, linalg::kSuspectCondition, linalg::kProbeScale, cl::kElimination);
  }

  TeamProgram program_;
  bool local_;
};

class TeamSweeps : public LinalgGpuKernel {
public:
  static std::optional<double> estimate(const device::Gpu& gpu, const LinalgProblem& problem,
                                        std::size_t team) {
    return problem.has_eigenvalues() ? estimate_for_team(gpu, problem, team) : std::nullopt;
  }

  TeamSweeps(opencl::Queue& queue, const LinalgProblem& problem, std::size_t team)
      : program_(queue, source_for(problem), problem, team) {}

  DeviceResults run(const LinalgProblem& problem, const opencl::Buffer& matrices,
                    const opencl::Buffer& /*sides*/) override {
    const std::size_t n = problem.size;
    const bool general = problem.operation == Operation::kEigen;
    DeviceResults out = program_.allocate_results(problem);
    const auto run_part = [&](std::size_t start, std::size_t count, const opencl::Buffer& sheets) {
      const opencl::Ulong first{start};
      int attempt = 0;
      const auto launch = [&](const char* name, const auto&... more) {
        program_.queue().launch(program_.kernel(name, "", attempt), count, sheets, n, more...);
      };
      const auto solve = [&] {
        launch("prepare", first, attempt, matrices);
        launch("reduce");
        launch("iterate", problem.patience * n);
        if (general) launch("triangulate");
        launch("store", first, out.results, out.vectors);
      };
      solve();
      // Matrices whose vectors were spoilt by balancing go through again without it.
      if (general && problem.vectors) {
        launch("judge", first, matrices, out.results, out.vectors);
        ++attempt;
        solve();
      }
      launch("conclude", first, out.results, out.vectors, out.statuses);
    };
    program_.in_parts(problem.count, ((problem.vectors ? 3 : 1) * n * n + 4 * n + 2) * 16,
                      run_part);
    return out;
  }

private:
  static std::string source_for(const LinalgProblem& problem) {
    const bool hermitian = problem.operation == Operation::kHermitian;
    return fmt::format("#define HERMITIAN {:d}\n#define VECTORS {:d}\n{}{}{}{}", hermitian,
                       problem.vectors, cl::kSheet, cl::kReduction,
                       hermitian ? cl::kTridiagonal : cl::kSchur, cl::kResults);
  }

  TeamProgram program_;
};

// Block by block, with a launch for each step, so that one large triangle can use the whole device.
class BlockSubstitution : public LinalgGpuKernel {
public:
  static std::optional<double> estimate(const device::Gpu& gpu, const LinalgProblem& problem,
                                        bool by_dots) {
    if (problem.operation != Operation::kTriangular || !estimate_for_team(gpu, problem, kTeam)) {
      return std::nullopt;
    }
    return by_dots == problem.triangle.by_columns ? 2 : 1;
  }

  BlockSubstitution(opencl::Queue& queue, const LinalgProblem& problem, bool by_dots)
      : program_(queue, std::string(cl::kTriangular), problem, kTeam), by_dots_(by_dots) {}

  DeviceResults run(const LinalgProblem& problem, const opencl::Buffer& matrices,
                    const opencl::Buffer& sides) override {
    const auto [upper, unit_diagonal, by_columns, packed] = problem.triangle;
    const unsigned kind =
        (upper ? 1 : 0) | (unit_diagonal ? 2 : 0) | (by_columns ? 4 : 0) | (packed ? 8 : 0);
    const std::size_t n = problem.size;
    const std::size_t systems = problem.count * problem.columns;
    DeviceResults out = program_.allocate_results(problem);
    const auto launch = [&](const char* name, std::size_t items, const auto&... more) {
      if (items == 0) return;
      opencl::Kernel& kernel = program_.kernel(name);
      program_.queue().launch(kernel, kernel.groups_for(items), opencl::Ulong{items}, n,
                              problem.columns, kind, matrices, out.results, more...);
    };
    launch("copy_sides", systems * n, sides);
    for (std::size_t begin = 0; begin < n; begin += kBlock) {
      const std::size_t end = std::min(begin + kBlock, n);
      if (by_dots_ && begin > 0)
        launch("subtract_dots", systems * (end - begin) * kTeam, begin, end);
      launch("solve_block", systems, begin, end);
      if (!by_dots_) launch("subtract_columns", systems * (n - end), begin, end);
    }
    launch("conclude", problem.count * kTeam, out.statuses);
    return out;
  }

private:
  static constexpr std::size_t kTeam = 32;
  static constexpr std::size_t kBlock = 32;

  TeamProgram program_;
  bool by_dots_;
};

opencl::Buffer upload_if_any(opencl::Queue& queue, ByteView bytes) {
  return bytes.empty() ? opencl::Buffer() : queue.upload(bytes);
}

}  // namespace

void LinalgGpuKernel::run_round_trip(const LinalgProblem& problem, const Operands& operands,
                                     opencl::Queue& queue) {
  const opencl::Buffer matrices = queue.upload(operands.matrices);
  const opencl::Buffer sides = upload_if_any(queue, operands.sides);
  const DeviceResults out = run(problem, matrices, sides);
  queue.read(out.results, operands.results);
  queue.read(out.vectors, operands.vectors);
  queue.read(out.statuses, std::as_writable_bytes(operands.statuses));
}

const LinalgOnGpu::Variants& LinalgOnGpu::variants() {
  using Tuning = TeamElimination::Tuning;
  static const Variants list = {
      variant_of<TeamElimination>("elimination/1", Tuning{1, false}),
      variant_of<TeamElimination>("elimination/32", Tuning{32, false}),
      variant_of<TeamElimination>("elimination_local/32", Tuning{32, true}),
      variant_of<TeamElimination>("elimination_local/128", Tuning{128, true}),
      variant_of<TeamSweeps>("sweeps/1", std::size_t{1}),
      variant_of<TeamSweeps>("sweeps/32", std::size_t{32}),
      variant_of<TeamSweeps>("sweeps/64", std::size_t{64}),
      variant_of<BlockSubstitution>("row_dots", true),
      variant_of<BlockSubstitution>("column_updates", false)};
  return list;
}

planner::CheckResults LinalgOnGpu::run_checks(const Problem& problem, Kernel& kernel,
                                              opencl::Queue& queue) {
  Proxy<Problem, const Problem&, const Operands&> proxy(
      [&](const Problem& one, const Operands& operands) {
        kernel.run_round_trip(one, operands, queue);
      });
  return problem.run_checks(proxy);
}

planner::Benchmark LinalgOnGpu::benchmark(const Problem& problem, Kernel& kernel,
                                          opencl::Queue& queue) {
  const Workload work = Workload::random(benchmarked(problem, queue.gpu()));
  return [&kernel, many = work.problem, matrices = queue.upload(work.matrices),
          sides = upload_if_any(queue, work.sides)] { kernel.run(many, matrices, sides); };
}

LinalgProblem LinalgOnGpu::benchmarked(const Problem& problem, const device::Gpu& gpu) {
  constexpr std::size_t kMostBytes = std::size_t{64} << 20;
  const Problem typical = problem.representative();
  return typical.with_count(std::clamp<std::size_t>(kMostBytes / typical.bytes().total(), 1,
                                                    typical.count * gpu.compute_units));
}

}  // namespace ebbwork::kernels
