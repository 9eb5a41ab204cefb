#include "kernels/linalg/team_program.h"

#include "ebbwork/cl/conclusion.h"
#include "ebbwork/cl/team.h"

namespace ebbwork::kernels {

opencl::Kernel& TeamProgram::kernel(const char* name, std::string_view options) {
  return get(name, tuning_.team, {cl::kTeam, cl::kConclusion, source_},
             fmt::format("-DCOMPLEX={:d} -DTEAM={} {}", complex_, tuning_.team, options));
}

DeviceResults TeamProgram::make_results(
    const LinalgProblem& problem,
    const std::function<void(const DeviceResults&, const opencl::Buffer&)>& compute) {
  const OperandBytes bytes = problem.bytes();
  DeviceResults out{
      queue().allocate(problem.count * bytes.result), {}, queue().allocate(problem.count)};
  out.statuses.bytes = problem.count;
  if (problem.vectors) out.vectors = queue().allocate(problem.count * bytes.vectors);
  const opencl::Buffer verdicts = queue().allocate(problem.count * sizeof(cl_uint));
  queue().clear(verdicts);
  compute(out, verdicts);

  const auto launch = [&](const char* name, std::size_t each, const opencl::Buffer& values,
                          const auto&... more) {
    constexpr std::size_t kForEachMember = 64;
    const std::size_t size = each / sizeof(double);
    opencl::Kernel& chosen = kernel(name);
    const std::size_t groups = tuning_.team > 1 ? chosen.groups_for(size / kForEachMember + 1) : 1;
    chosen.set_operations_per_group(size / groups);
    queue().launch(chosen, problem.count * groups, groups, size, values, verdicts, more...);
  };
  launch("find_overflows", bytes.result, out.results);
  if (problem.vectors) launch("find_overflows", bytes.vectors, out.vectors);
  launch("conclude", bytes.result, out.results, out.statuses);
  if (problem.vectors) launch("conclude", bytes.vectors, out.vectors, out.statuses);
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
