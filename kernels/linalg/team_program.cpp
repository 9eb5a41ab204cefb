#include "kernels/linalg/team_program.h"

#include "ebbwork/cl/conclusion.h"
#include "ebbwork/cl/team.h"

namespace ebbwork::kernels {

opencl::Kernel& TeamProgram::kernel(const char* name, std::string_view options) {
  return get(name, tuning_.team, {cl::kTeam, cl::kConclusion, source_},
             fmt::format("-DCOMPLEX={:d} -DSINGLE={:d} -DTEAM={} {}", complex_, single_,
                         tuning_.team, options));
}

DeviceResults TeamProgram::make_results(const LinalgProblem& problem,
                                        const opencl::Buffer& matrices, const opencl::Buffer& sides,
                                        const std::function<void(const Buffers&)>& compute) {
  // In these, `each` is the operand's bytes for one matrix.
  const auto launch = [&](const char* name, std::size_t each, const auto&... buffers) {
    constexpr std::size_t kForEachMember = 64;
    const std::size_t size = each / (single_ ? sizeof(float) : sizeof(double));
    if (size == 0) return;
    opencl::Kernel& chosen = kernel(name);
    const std::size_t groups = tuning_.team > 1 ? chosen.groups_for(size / kForEachMember + 1) : 1;
    chosen.set_operations_per_group(size / groups);
    queue().launch(chosen, problem.count * groups, groups, size, buffers...);
  };
  const auto allocate = [&](std::size_t each) {
    return each > 0 ? queue().allocate(problem.count * each) : opencl::Buffer();
  };
  const auto in_doubles = [&](std::size_t each, const opencl::Buffer& own) {
    return single_ ? allocate(2 * each) : own;
  };

  const OperandBytes bytes = problem.bytes();
  DeviceResults out{allocate(bytes.result), allocate(bytes.vectors), allocate(sizeof(Status))};
  out.statuses.bytes = problem.count;
  const Buffers work{in_doubles(bytes.matrix, matrices), in_doubles(bytes.sides, sides),
                     in_doubles(bytes.result, out.results), in_doubles(bytes.vectors, out.vectors),
                     allocate(sizeof(cl_uint))};
  queue().clear(work.verdicts);
  if (single_) {
    launch("widen", bytes.matrix, matrices, work.matrices);
    launch("widen", bytes.sides, sides, work.sides);
  }
  compute(work);
  if (single_) {
    launch("narrow", bytes.result, work.results, out.results);
    launch("narrow", bytes.vectors, work.vectors, out.vectors);
  }
  launch("find_overflows", bytes.result, out.results, work.verdicts);
  launch("find_overflows", bytes.vectors, out.vectors, work.verdicts);
  launch("conclude", bytes.result, out.results, work.verdicts, out.statuses);
  launch("conclude", bytes.vectors, out.vectors, work.verdicts, out.statuses);
  return out;
}

void TeamProgram::in_parts(
    std::size_t count, std::size_t sheet_bytes,
    const std::function<void(std::size_t, std::size_t, const opencl::Buffer&)>& run) {
  const device::Gpu& gpu = queue().gpu();
  const std::size_t room = std::bit_floor(std::min<std::size_t>(
      {gpu.largest_buffer_bytes, gpu.memory_bytes / 8, std::size_t{gpu.compute_units} << 22}));
  const std::size_t most = std::clamp<std::size_t>(room / sheet_bytes, 1, count);
  const opencl::Buffer& sheets = queue().scratch(0, most * sheet_bytes);
  for (std::size_t first = 0; first < count; first += most)
    run(first, std::min(most, count - first), sheets);
}

}  // namespace ebbwork::kernels
