#include "kernels/common/opencl_arrays.h"

namespace ebbwork::kernels {

bool has_type(const device::Gpu& gpu, Element element) {
  return element != Element::kDouble || gpu.has_doubles();
}

bool ArrayTuning::suits(const device::Gpu& gpu, Element element, std::size_t local_elements) const {
  return has_type(gpu, element) && items <= gpu.most_items &&
         local_elements * bytes_in(element) < gpu.local_bytes;
}

opencl::Kernel& ArrayProgram::kernel(const char* name, const OperatorText* user,
                                     std::string_view result) {
  const Element element = user != nullptr ? user->element : element_;

  std::string prelude;
  if (element == Element::kDouble) prelude = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  prelude += fmt::format("typedef {} T;\n", name_of(element));
  if (is_floating(element)) {
    prelude += fmt::format("#define FLOAT_BITS {}\n", 8 * bytes_in(element));
  }
  if (user != nullptr) {
    // Multiplications and additions must not be fused, since they are not on the CPU.
    prelude += fmt::format(
        "#pragma OPENCL FP_CONTRACT OFF\n#define USER_OPERATOR user_operator\n"
        "#line 1 \"{}\"\n{} user_operator(T a, T b) {{ {} }}\n",
        user->name, result, user->body);
  }
  try {
    return get(name, tuning_.items, {prelude, source_},
               fmt::format("-DITEMS={} -DRUN={}", tuning_.items, tuning_.run));
  } catch (const opencl::CompileError& error) {
    if (user == nullptr) throw;
    throw Error(fmt::format("the operator {}, for {} on {}: {}", user->name, name_of(element),
                            queue().gpu().name, error.what()));
  }
}

}  // namespace ebbwork::kernels
