// Matrix products by BLIS, on a machine that has its serial build. A threaded BLAS would use more
// CPUs than were granted, and Debian's serial OpenBLAS has no locks, so two workers could not call
// it at once.

#include "kernels/multiply/multiply.h"
#include "src/platform/library.h"

namespace ebbwork::kernels {
namespace {

// BLIS's own interface, whose names no other BLAS in the process has. Each matrix comes with the
// strides of its rows and its columns.
template <class T>
using Gemm = void (*)(int transpose_a, int transpose_b, long rows, long columns, long inner,
                      const T* alpha, const T* a, long, long, const T* b, long, long, const T* beta,
                      T* c, long, long);

// Returns null if BLIS, or that function, is missing.
void* blis_function(const char* name) {
  static const Library library("/usr/$LIB/blis-serial/libblis.so.4");
  return library.find(name);
}

class BlisMultiply : public MultiplyProblem::Kernel {
public:
  static std::optional<double> estimate(const MultiplyProblem& problem) {
    if (!is_floating(problem.element) || function_for(problem) == nullptr) return std::nullopt;
    return 0.1;
  }

  explicit BlisMultiply(const MultiplyProblem& problem)
      : element_(problem.element), gemm_(function_for(problem)) {}

  void run(ProductShape shape, ByteView a, ByteView b, std::span<std::byte> c) override {
    if (element_ == Element::kFloat) {
      multiply(shape, array_of<const float>(a), array_of<const float>(b), array_of<float>(c));
    } else {
      multiply(shape, array_of<const double>(a), array_of<const double>(b), array_of<double>(c));
    }
  }

private:
  static void* function_for(const MultiplyProblem& problem) {
    return blis_function(problem.element == Element::kFloat ? "bli_sgemm" : "bli_dgemm");
  }

  template <class T>
  void multiply(ProductShape shape, std::span<const T> a, std::span<const T> b,
                std::span<T> c) const {
    const T one = 1;
    const T zero = 0;
    const auto inner = static_cast<long>(shape.inner);
    const auto columns = static_cast<long>(shape.columns);
    reinterpret_cast<Gemm<T>>(gemm_)(0, 0, static_cast<long>(shape.rows), columns, inner, &one,
                                     a.data(), inner, 1, b.data(), columns, 1, &zero, c.data(),
                                     columns, 1);
  }

  Element element_;
  void* gemm_;
};

}  // namespace

extern void add_blis_multiply(planner::Variants<MultiplyProblem>& variants) {
  variants.push_back(planner::variant_of<MultiplyProblem, BlisMultiply>("blis"));
}

}  // namespace ebbwork::kernels
