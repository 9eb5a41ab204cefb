#include "kernels/linalg/opencl.h"

#include "ebbwork/cl/elimination.h"
#include "ebbwork/cl/reduction.h"
#include "ebbwork/cl/results.h"
#include "ebbwork/cl/schur.h"
#include "ebbwork/cl/sheet.h"
#include "ebbwork/cl/triangular.h"
#include "ebbwork/cl/tridiagonal.h"
#include "kernels/common/opencl_arrays.h"
#include "kernels/linalg/elimination.h"
#include "kernels/linalg/team_program.h"

namespace ebbwork::kernels {
namespace {

using Buffers = TeamProgram::Buffers;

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
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const device::Gpu& gpu, const LinalgProblem& problem,
                                        TeamTuning tuning) {
    const std::optional<double> cost = estimate_for_team(gpu, problem, tuning.team);
    if (!cost || problem.operation > Operation::kInverse) return std::nullopt;
    return *cost * (tuning.local ? 0.9 : 1);
  }

  TeamElimination(opencl::Queue& queue, const LinalgProblem& problem, TeamTuning tuning)
      : program_(queue, source(), problem, tuning) {}

  DeviceResults run(const LinalgProblem& problem, const opencl::Buffer& matrices,
                    const opencl::Buffer& sides) override {
    const std::size_t n = problem.size;
    const std::size_t stride = (problem.has_sides() ? n + problem.columns + 1 : n) | 1;
    const std::size_t sheet_bytes = (n * stride + 6 * n + 2) * (problem.complex ? 16 : 8);
    // These are the phases that measure the matrix, the first pass, the look at small pivots, and
    // the second pass.
    const std::size_t phases = 2 + ((problem.columns > 0 ? 3 : 2) * n + 3) + (n + 2) + (2 * n + 3);
    // Drivers keep a little of the local memory for themselves.
    const bool local =
        program_.tuning().local && sheet_bytes + 256 <= program_.queue().gpu().local_bytes;
    opencl::Kernel& kernel = program_.kernel("eliminate", local ? "-DIN_LOCAL" : "");
    return program_.make_results(problem, matrices, sides, [&](const Buffers& all) {
      if (local) {
        // Local memory lasts for only one launch, but holds no matrix that takes long.
        kernel.set_operations_per_group(n * sheet_bytes / 4);
        program_.queue().launch(kernel, problem.count, 1, TeamProgram::range(0, phases),
                                opencl::Ulong{0}, n, problem.columns, stride, all.matrices,
                                all.sides, opencl::Local{sheet_bytes}, all.results, all.verdicts);
        return;
      }
      program_.in_parts(problem.count, sheet_bytes,
                        [&](std::size_t first, std::size_t count, const opencl::Buffer& sheets) {
                          program_.run_phases(kernel, count, phases, {stride, n},
                                              opencl::Ulong{first}, n, problem.columns, stride,
                                              all.matrices, all.sides, sheets, all.results,
                                              all.verdicts);
                        });
    });
  }

private:
  static std::string source() {
    return fmt::format(
        "#define WORST_CONDITION {:a}\n#define SUSPECT_CONDITION {:a}\n#define PROBE_SCALE "
        "{:a}\n{}",
        linalg::kWorstCondition, linalg::kSuspectCondition, linalg::kProbeScale, cl::kElimination);
  }

  TeamProgram program_;
};

class TeamSweeps : public LinalgGpuKernel {
public:
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const device::Gpu& gpu, const LinalgProblem& problem,
                                        TeamTuning tuning) {
    return problem.has_eigenvalues() ? estimate_for_team(gpu, problem, tuning.team) : std::nullopt;
  }

  TeamSweeps(opencl::Queue& queue, const LinalgProblem& problem, TeamTuning tuning)
      : program_(queue, source_for(problem), problem, tuning) {}

  DeviceResults run(const LinalgProblem& problem, const opencl::Buffer& matrices,
                    const opencl::Buffer& /*sides*/) override {
    const std::size_t n = problem.size;
    const std::size_t sheet_bytes = ((problem.vectors ? 3 : 1) * n * n + 4 * n + 4) * 16;
    return program_.make_results(problem, matrices, {}, [&](const Buffers& all) {
      program_.in_parts(problem.count, sheet_bytes,
                        [&](std::size_t first, std::size_t count, const opencl::Buffer& sheets) {
                          const Part part{problem.with_count(count), first, sheets, all};
                          solve(part, 0);
                          // Matrices whose vectors were spoilt by balancing go through again
                          // without it.
                          if (problem.operation == Operation::kEigen && problem.vectors)
                            solve(part, 1);
                        });
    });
  }

private:
  // The matrices of a batch that have sheets at present.
  struct Part {
    LinalgProblem problem;
    std::size_t first;
    const opencl::Buffer& sheets;
    const Buffers& all;
  };

  void solve(const Part& part, int attempt) {
    const LinalgProblem& problem = part.problem;
    const std::size_t n = problem.size;
    const bool general = problem.operation == Operation::kEigen;
    const opencl::Ulong first{part.first};
    const auto phased = [&](const char* name, std::size_t phases, const auto&... more) {
      program_.run_phases(program_.kernel(name), problem.count, phases, {n, n}, part.sheets, n,
                          first, attempt, part.all.verdicts, more...);
    };
    const auto budgeted = [&](const char* name, std::size_t steps, const auto&... more) {
      program_.run_with_budget(program_.kernel(name), problem.count, steps, part.sheets, n, first,
                               attempt, part.all.verdicts, more...);
    };
    phased("begin", 1);
    if (general) budgeted("isolate", 1, part.all.matrices);
    phased("load", 4, part.all.matrices);
    if (general && attempt == 0) budgeted("balance", 1);
    phased("reduce", 3 + 4 * (std::max<std::size_t>(n, 2) - 2));
    if (!general) phased("extract", 1);
    // To find a rotation takes about 16 steps, and to apply it about 6 for each column.
    const std::size_t columns = general || problem.vectors ? n : 0;
    budgeted("iterate", 16 + 6 * columns / program_.tuning().team, problem.patience * n);
    if (general) phased("triangulate", problem.vectors ? 2 * n - 1 : 1);
    const std::size_t vector_phases = general ? 2 * n + 1 : 1;
    phased("store", 1 + (problem.vectors ? vector_phases : 0), part.all.results, part.all.vectors);
    if (general && problem.vectors && attempt == 0)
      phased("judge", n + 1, part.all.matrices, part.all.results, part.all.vectors);
  }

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
  static constexpr int kRevision = 2;

  static std::optional<double> estimate(const device::Gpu& gpu, const LinalgProblem& problem,
                                        bool by_dots) {
    if (problem.operation != Operation::kTriangular || !estimate_for_team(gpu, problem, kTeam)) {
      return std::nullopt;
    }
    return by_dots == problem.triangle.by_columns ? 2 : 1;
  }

  BlockSubstitution(opencl::Queue& queue, const LinalgProblem& problem, bool by_dots)
      : program_(queue, std::string(cl::kTriangular), problem, {kTeam}), by_dots_(by_dots) {}

  DeviceResults run(const LinalgProblem& problem, const opencl::Buffer& matrices,
                    const opencl::Buffer& sides) override {
    return program_.make_results(problem, matrices, sides,
                                 [&](const Buffers& all) { substitute(problem, all); });
  }

private:
  static constexpr std::size_t kTeam = 32;
  static constexpr std::size_t kBlock = 32;

  void substitute(const LinalgProblem& problem, const Buffers& all) {
    const auto [upper, unit_diagonal, by_columns, packed] = problem.triangle;
    const unsigned kind =
        (upper ? 1 : 0) | (unit_diagonal ? 2 : 0) | (by_columns ? 4 : 0) | (packed ? 8 : 0);
    const std::size_t n = problem.size;
    const std::size_t systems = problem.count * problem.columns;

    const auto launch = [&](const char* name, std::size_t items, const auto&... more) {
      if (items == 0) return;
      opencl::Kernel& kernel = program_.kernel(name);
      program_.queue().launch(kernel, kernel.groups_for(items), opencl::Ulong{items}, n,
                              problem.columns, kind, all.matrices, all.results, more...);
    };
    launch("copy_sides", systems * n, all.sides);
    for (std::size_t begin = 0; begin < n; begin += kBlock) {
      const std::size_t end = std::min(begin + kBlock, n);
      if (by_dots_ && begin > 0)
        launch("subtract_dots", systems * (end - begin) * kTeam, begin, end);
      launch("solve_block", systems, begin, end);
      if (!by_dots_) launch("subtract_columns", systems * (n - end), begin, end);
    }
    if (!unit_diagonal) launch("check_diagonals", problem.count * n, all.verdicts);
  }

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
  // On a CPU runtime, a step takes a nanosecond or two.
  constexpr TeamTuning kAlone{.team = 1, .most_steps = std::size_t{1} << 21};
  static const Variants list = {
      variant_of<TeamElimination>("elimination/1", kAlone),
      variant_of<TeamElimination>("elimination/32", TeamTuning{32}),
      variant_of<TeamElimination>("elimination_local/32", TeamTuning{.team = 32, .local = true}),
      variant_of<TeamElimination>("elimination_local/128", TeamTuning{.team = 128, .local = true}),
      variant_of<TeamSweeps>("sweeps/1", kAlone),
      variant_of<TeamSweeps>("sweeps/32", TeamTuning{32}),
      variant_of<TeamSweeps>("sweeps/64", TeamTuning{64}),
      variant_of<BlockSubstitution>("row_dots", true),
      variant_of<BlockSubstitution>("column_updates", false)};
  return list;
}

LinalgOnGpu::Variants LinalgOnGpu::variants_with(TeamTuning tuning) {
  return {variant_of<TeamElimination>("elimination", tuning),
          variant_of<TeamSweeps>("sweeps", tuning)};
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
