#include "src/arrays/opencl/generators.h"

#include "ebbwork/cl/generator.h"

namespace ebbwork::arrays {

opencl::Buffer run_generator(opencl::KernelCache& kernels, const detail::Filling& filling,
                             const opencl::Buffer& given) try {
  // Unfused, as on the CPU.
  const std::string prelude = fmt::format(
      "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#pragma OPENCL FP_CONTRACT OFF\n"
      "#define re (*real_part)\n#define im (*imaginary_part)\n#line 1 \"{}\"\n"
      "void generate(ulong matrix, uint row, uint column, global const double* given, "
      "double* real_part, double* imaginary_part) {{ {} }}\n#undef re\n#undef im\n",
      filling.name, filling.body);
  opencl::Queue& queue = kernels.queue();
  opencl::Kernel& kernel = kernels.get("fill", std::min<std::size_t>(queue.gpu().most_items, 128),
                                       {prelude, cl::kGenerator},
                                       fmt::format("-DCOMPLEX={:d} -DREAL={}", filling.type.complex,
                                                   filling.type.single ? "float" : "double"));
  const auto [count, rows, columns] = filling.shape;
  opencl::Buffer batch = queue.allocate(filling.shape.bytes(filling.type));
  queue.launch(kernel, kernel.groups_for(count * rows * columns),
               opencl::Ulong{count * rows * columns}, opencl::Ulong{filling.first}, rows, columns,
               given, batch);
  return batch;
} catch (const opencl::CompileError& error) {
  throw Error(fmt::format("the generator {}, on {}: {}", filling.name, kernels.queue().gpu().name,
                          error.what()));
}

}  // namespace ebbwork::arrays
