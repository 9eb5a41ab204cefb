#include "src/arrays/opencl/generators.h"

#include "ebbwork/cl/generator.h"

namespace ebbwork::arrays {

opencl::Buffer Generators::run(const detail::Filling& filling, const opencl::Buffer& given) {
  const auto [count, rows, columns] = filling.shape;
  opencl::Kernel& kernel = kernel_for(filling);
  opencl::Buffer batch = queue_->allocate(filling.shape.bytes(filling.complex));
  queue_->launch(kernel, kernel.groups_for(count * rows * columns),
                 opencl::Ulong{count * rows * columns}, opencl::Ulong{filling.first}, rows, columns,
                 given, batch);
  return batch;
}

opencl::Kernel& Generators::kernel_for(const detail::Filling& filling) try {
  const std::pair key(filling.body, filling.complex);
  if (const auto built = kernels_.find(key); built != kernels_.end()) return built->second;
  // Unfused, as on the CPU.
  const std::string prelude = fmt::format(
      "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF\n"
      "#define re (*real_part)\n#define im (*imaginary_part)\n#line 1 \"{}\"\n"
      "void generate(ulong matrix, uint row, uint column, global const double* given, "
      "double* real_part, double* imaginary_part) {{ {} }}\n#undef re\n#undef im\n",
      filling.name, filling.body);
  cl_program program = queue_->context().program({prelude, cl::kGenerator},
                                                 filling.complex ? "-DCOMPLEX=1" : "-DCOMPLEX=0");
  const std::size_t items = std::min<std::size_t>(queue_->gpu().most_items, 128);
  return kernels_.try_emplace(key, program, "fill", items).first->second;
} catch (const opencl::CompileError& error) {
  throw Error(
      fmt::format("the generator {}, on {}: {}", filling.name, queue_->gpu().name, error.what()));
}

}  // namespace ebbwork::arrays
