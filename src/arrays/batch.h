// Batches of small matrices, and linear algebra on them. See docs/linalg.md.
#pragma once

#include "src/arrays/arrays.h"
#include "src/arrays/batch_operations.h"
#include "src/arrays/generator.h"

namespace ebbwork::arrays {

using Complex = std::complex<double>;
using kernels::ComplexOf;
using kernels::RealOf;
using kernels::Scalar;
using kernels::Status;
using kernels::Triangle;

namespace detail {
struct Algebra;
}

// Matrices of one shape, one after another, each row after row. Like an Array, it is a value that
// stays on the device that last worked on it.
template <Scalar T>
class Batch {
public:
  Batch() = default;
  // It is filled with zeros.
  Batch(std::size_t count, std::size_t rows, std::size_t columns)
      : raw_{detail::BatchShape{count, rows, columns}, {}} {
    raw_.storage = Storage(many_zeros(raw_.shape.bytes(kType)));
  }
  // Throws Error unless there are as many values as elements.
  Batch(std::size_t count, std::size_t rows, std::size_t columns, std::span<const T> values)
      : raw_{detail::BatchShape{count, rows, columns}, Storage(copy_of(std::as_bytes(values)))} {
    if (raw_.shape.bytes(kType) == values.size_bytes()) return;
    throw Error(fmt::format("{} matrices of {} by {} cannot be made from {} values", count, rows,
                            columns, values.size()));
  }
  // Made on the device by an EBBWORK_GENERATOR, for which they are numbered from `first`.
  template <class F>
  Batch(std::size_t count, std::size_t rows, std::size_t columns, const Generator<F>& generator,
        std::uint64_t first = 0, const Array<double>& given = {})
      : raw_(
            detail::generate({generator.name, generator.body, kType, {count, rows, columns}, first},
                             fill<F>, given.storage_)) {}

  [[nodiscard]] std::size_t count() const { return raw_.shape.count; }
  [[nodiscard]] std::size_t rows() const { return raw_.shape.rows; }
  [[nodiscard]] std::size_t columns() const { return raw_.shape.columns; }

  // These bring all the elements to the host. Those that allow writing also drop the device's copy.
  [[nodiscard]] std::span<const T> read() const { return array_of<const T>(raw_.storage.read()); }
  [[nodiscard]] std::span<T> write() { return array_of<T>(raw_.storage.write()); }
  [[nodiscard]] const T& operator()(std::size_t matrix, std::size_t row, std::size_t column) const {
    return read()[(matrix * rows() + row) * columns() + column];
  }
  [[nodiscard]] T& operator()(std::size_t matrix, std::size_t row, std::size_t column) {
    return write()[(matrix * rows() + row) * columns() + column];
  }

  // Copies one matrix, and leaves the others where they are. Throws Error if there is no such one.
  [[nodiscard]] std::vector<T> fetch(std::size_t matrix) const {
    if (matrix >= count())
      throw Error(fmt::format("a batch of {} has no matrix {}", count(), matrix));
    std::vector<T> values(rows() * columns());
    raw_.storage.copy_out(std::as_writable_bytes(std::span(values)),
                          matrix * values.size() * sizeof(T));
    return values;
  }

private:
  friend detail::Algebra;

  static constexpr auto kType = detail::NumberType::of<T>();

  template <class F>
  static void fill(const detail::Filling& filling, const double* given, std::span<std::byte> out) {
    const auto [count, rows, columns] = filling.shape;
    auto* next = array_of<RealOf<T>>(out).data();
    for (std::uint64_t matrix = filling.first; matrix < filling.first + count; ++matrix) {
      for (std::uint32_t row = 0; row < rows; ++row) {
        for (std::uint32_t column = 0; column < columns; ++column) {
          double re = 0;
          double im = 0;
          F()(matrix, row, column, given, re, im);
          *next++ = static_cast<RealOf<T>>(re);
          if constexpr (kType.complex) *next++ = static_cast<RealOf<T>>(im);
        }
      }
    }
  }

  detail::RawBatch raw_;
};

// Each part comes from the device only if it is read.
template <Scalar Value, Scalar Component = Value>
class Results {
public:
  Batch<Value> values;       // solutions, inverses, or a column of eigenvalues for each matrix
  Batch<Component> vectors;  // with an eigenvector in each column, if they were asked for

  // One for each matrix. Where it is not kOk, the results are NaN.
  [[nodiscard]] std::span<const Status> statuses() const {
    return array_of<const Status>(statuses_.read());
  }

private:
  friend detail::Algebra;

  Storage statuses_;
};

struct detail::Algebra {
  template <Scalar T, class Out>
  static Out run(kernels::LinalgProblem problem, const Batch<T>& a, const Batch<T>* b, Out& spare) {
    const auto is_operand = [&](const void* batch) { return batch == &a || batch == b; };
    Out out = is_operand(&spare.values) || is_operand(&spare.vectors) ? Out() : std::move(spare);
    problem.complex = Batch<T>::kType.complex;
    problem.single = Batch<T>::kType.single;
    RawResults raw{std::move(out.values.raw_), std::move(out.vectors.raw_),
                   std::move(out.statuses_)};
    compute(problem, a.raw_, b != nullptr ? &b->raw_ : nullptr, raw);
    out.values.raw_ = std::move(raw.values);
    out.vectors.raw_ = std::move(raw.vectors);
    out.statuses_ = std::move(raw.statuses);
    return out;
  }
};

enum class Vectors : std::uint8_t { kNo, kYes };

// These throw Error if the shapes do not fit. Moving earlier results into `spare` saves the time
// that it takes to get new memory.

// The x for which a x = b.
template <Scalar T>
Results<T> solve(const Batch<T>& a, const Batch<T>& b, Results<T>&& spare = {}) {
  return detail::Algebra::run({kernels::Operation::kSolve}, a, &b, spare);
}

// A packed triangle may have any shape with the right number of elements.
template <Scalar T>
Results<T> solve(const Batch<T>& a, Triangle triangle, const Batch<T>& b, Results<T>&& spare = {}) {
  return detail::Algebra::run({.operation = kernels::Operation::kTriangular, .triangle = triangle},
                              a, &b, spare);
}

template <Scalar T>
Results<T> inverse(const Batch<T>& a, Results<T>&& spare = {}) {
  return detail::Algebra::run<T>({kernels::Operation::kInverse}, a, nullptr, spare);
}

// The lower triangle stands for the whole.
template <Scalar T>
Results<RealOf<T>, T> hermitian_eigenvalues(const Batch<T>& a, Vectors vectors = Vectors::kNo,
                                            Results<RealOf<T>, T>&& spare = {}) {
  return detail::Algebra::run<T>(
      {.operation = kernels::Operation::kHermitian, .vectors = vectors == Vectors::kYes}, a,
      nullptr, spare);
}

template <Scalar T>
Results<ComplexOf<T>> eigenvalues(const Batch<T>& a, Vectors vectors = Vectors::kNo,
                                  Results<ComplexOf<T>>&& spare = {}) {
  return detail::Algebra::run<T>(
      {.operation = kernels::Operation::kEigen, .vectors = vectors == Vectors::kYes}, a, nullptr,
      spare);
}

}  // namespace ebbwork::arrays
