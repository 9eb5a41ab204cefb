#include "kernels/linalg/triangular.h"

#include "src/base/yield.h"

namespace ebbwork::kernels::linalg {
namespace {

template <Scalar T>
class Substitution : public Solver {
public:
  Substitution(Toolkit toolkit, Form form) : Solver(toolkit), form_(form) {}

private:
  // Wide blocks give long runs of memory, even to the form that goes against the storage order.
  static constexpr std::size_t kWide = 128;
  static constexpr std::size_t kNarrow = 8;

  // Scanning a triangle for NaNs would take as long as solving it, so this does nothing. Any
  // element off the diagonal that is not finite shows up in the result.
  double take_in(const LinalgProblem& /*problem*/, const Operands& /*one*/) override { return 0; }

  Status solve(const LinalgProblem& problem, const Operands& one, double /*largest*/) override {
    const std::size_t n = problem.size;
    triangle_ = problem.triangle;
    a_ = lines_of(array_of<const T>(one.matrices).data(), n, triangle_);
    singular_ = false;
    finite_ = true;
    x_.shape(1, n);
    for (std::size_t j = 0; j < problem.columns; ++j) {
      const std::span<const T> sides = array_of<const T>(one.sides).subspan(j);
      const std::span<T> results = array_of<T>(one.results).subspan(j);
      for (std::size_t i = 0; i < n; ++i) x_[0][i] = sides[i * problem.columns];
      solve_in_blocks({0, n});
      for (std::size_t i = 0; i < n; ++i) results[i * problem.columns] = x_[0][i];
    }
    if (singular_) return Status::kSingular;
    return finite_ ? Status::kOk : Status::kNotFinite;
  }

  void solve_in_blocks(Range all) {
    const std::size_t length = all.end - all.begin;
    if (length <= kNarrow) {
      solve_plainly(all);
      return;
    }
    const std::size_t width = length > kWide ? kWide : kNarrow;
    const std::size_t blocks = (length + width - 1) / width;
    for (std::size_t turn = 0; turn < blocks; ++turn) {
      const std::size_t begin = all.begin + (triangle_.upper ? blocks - 1 - turn : turn) * width;
      const Range block{begin, std::min(begin + width, all.end)};
      Range known{all.begin, block.begin};
      Range unknown{block.end, all.end};
      if (triangle_.upper) std::swap(known, unknown);
      if (form_ == Form::kRowDots) subtract_product(block, known);
      solve_in_blocks(block);
      if (form_ == Form::kColumnUpdates) subtract_product(unknown, block);
      if (width == kWide) yield();
    }
  }

  void subtract_product(Range rows, Range columns) {
    if (rows.begin == rows.end || columns.begin == columns.end) return;
    if (triangle_.by_columns) {
      loops<T>().subtract_lines(a_, columns, rows, x_[0], x_[0]);
    } else {
      loops<T>().subtract_dots(a_, rows, columns, x_[0], x_[0]);
    }
  }

  void solve_plainly(Range block) {
    T* const x = x_[0];
    for (std::size_t turn = block.begin; turn < block.end; ++turn) {
      const std::size_t k = triangle_.upper ? block.end - 1 - (turn - block.begin) : turn;
      const T* const line = a_[k];
      const Range beside =
          triangle_.upper == triangle_.by_columns ? Range{block.begin, k} : Range{k + 1, block.end};
      T value = x[k];
      if (!triangle_.by_columns) {
        for (std::size_t j = beside.begin; j < beside.end; ++j) value -= line[j] * x[j];
      }
      if (!triangle_.unit_diagonal) {
        singular_ |= line[k] == T();
        finite_ &= std::isfinite(std::real(line[k])) && std::isfinite(std::imag(line[k]));
        value = kIsComplex<T> ? Divisor(line[k]).into(value) : value / line[k];
      }
      x[k] = value;
      if (triangle_.by_columns) {
        for (std::size_t i = beside.begin; i < beside.end; ++i) x[i] -= line[i] * value;
      }
    }
  }

  Form form_;
  Triangle triangle_;
  Lines<const T> a_;
  Sheet<T> x_;
  bool singular_ = false;
  bool finite_ = true;  // whether the diagonal is finite
};

}  // namespace

KernelPointer make_substitution(const LinalgProblem& problem, Toolkit toolkit, Form form) {
  return make_for<Substitution>(problem, toolkit, form);
}

}  // namespace ebbwork::kernels::linalg
