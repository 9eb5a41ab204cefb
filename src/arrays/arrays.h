// Arrays and matrices that stay on the device that last worked on them. See docs/arrays.md.
#pragma once

#include <initializer_list>
#include <numeric>
#include <span>
#include <utility>

#include "kernels/linalg/terms.h"
#include "src/arrays/operations.h"
#include "src/arrays/operator.h"
#include "src/platform/memory.h"

namespace ebbwork::arrays {

using kernels::Number;

template <Number T>
class Matrix;
template <kernels::Scalar T>
class Batch;

// A value, like a std::vector. One thread uses it at a time, even to read. Its spans and references
// last until its next operation.
template <Number T>
class Array {
public:
  using value_type = T;  // NOLINT(readability-identifier-naming)

  Array() = default;
  // It is filled with zeros.
  explicit Array(std::size_t size) : storage_(Bytes(detail::Shape{size, 1}.bytes(kElement))) {}
  explicit Array(std::span<const T> values) : storage_(copy_of(std::as_bytes(values))) {}
  Array(std::initializer_list<T> values) : Array(std::span(values)) {}

  [[nodiscard]] std::size_t size() const { return storage_.size() / sizeof(T); }

  // These bring the elements to the host. Those that allow writing also drop the device's copy.
  [[nodiscard]] std::span<const T> read() const { return array_of<const T>(storage_.read()); }
  [[nodiscard]] std::span<T> write() { return array_of<T>(storage_.write()); }
  [[nodiscard]] const T& operator[](std::size_t index) const { return read()[index]; }
  [[nodiscard]] T& operator[](std::size_t index) { return write()[index]; }
  [[nodiscard]] auto begin() const { return read().begin(); }
  [[nodiscard]] auto end() const { return read().end(); }

  // In rising order, with -0 before 0 and NaNs last.
  void sort() { detail::sort(storage_, kElement, nullptr); }

  // `before` says whether a comes before b, and never sees a NaN: those go last. Equals keep their
  // order.
  template <class F>
  void sort(const Operator<F>& before) {
    const detail::Custom custom = bind(before, [](ByteView /*in*/, std::span<std::byte> out) {
      std::ranges::stable_sort(array_of<T>(out), [](T a, T b) {
        return !std::isnan(a) && (std::isnan(b) || F()(a, b));
      });
    });
    detail::sort(storage_, kElement, &custom);
  }

  // Each element becomes the sum of all up to it, or their combination by an associative operator.
  void scan() { detail::scan(storage_, kElement, nullptr); }
  template <class F>
  void scan(const Operator<F>& combine) {
    const detail::Custom custom = bind(combine, [](ByteView /*in*/, std::span<std::byte> out) {
      const std::span<T> values = array_of<T>(out);
      std::partial_sum(values.begin(), values.end(), values.begin(), &apply<F>);
    });
    detail::scan(storage_, kElement, &custom);
  }

  // The last element of that scan. With an operator and no elements, it throws Error.
  [[nodiscard]] T reduce() const { return reduce_by(nullptr); }
  template <class F>
  [[nodiscard]] T reduce(const Operator<F>& combine) const {
    const detail::Custom custom = bind(combine, [](ByteView in, std::span<std::byte> out) {
      const std::span<const T> values = array_of<const T>(in);
      array_of<T>(out)[0] = std::accumulate(values.begin() + 1, values.end(), values[0], &apply<F>);
    });
    return reduce_by(&custom);
  }
  // As if `first` stood before the elements.
  template <class F>
  [[nodiscard]] T reduce(const Operator<F>& combine, T first) const {
    return size() == 0 ? first : apply<F>(first, reduce(combine));
  }

private:
  friend class Matrix<T>;
  template <kernels::Scalar>
  friend class Batch;

  static constexpr kernels::Element kElement = kernels::element_of<T>();

  template <class F>
  static T apply(T a, T b) {
    return static_cast<T>(F()(a, b));
  }

  template <class F>
  static detail::Custom bind(const Operator<F>& user, decltype(detail::Custom::on_cpu) on_cpu) {
    return {{user.name, user.body, kElement}, std::move(on_cpu)};
  }

  [[nodiscard]] T reduce_by(const detail::Custom* custom) const {
    return array_of<const T>(detail::reduce(storage_, kElement, custom).read())[0];
  }

  Storage storage_;
};

// An Array, row after row.
template <Number T>
class Matrix {
public:
  Matrix() = default;
  // It is filled with zeros.
  Matrix(std::size_t rows, std::size_t columns)
      : shape_(detail::Shape{rows, columns}),
        values_(shape_.bytes(Array<T>::kElement) / sizeof(T)) {}
  // Throws Error unless there are rows times columns of them.
  Matrix(std::size_t rows, std::size_t columns, Array<T> values)
      : shape_(detail::Shape{rows, columns}), values_(std::move(values)) {
    if (shape_.bytes(Array<T>::kElement) == values_.size() * sizeof(T)) return;
    throw Error(fmt::format("a matrix of {} by {} cannot be made from {} values", rows, columns,
                            values_.size()));
  }

  [[nodiscard]] std::size_t rows() const { return shape_.rows; }
  [[nodiscard]] std::size_t columns() const { return shape_.columns; }
  // Copying it moves nothing between devices.
  [[nodiscard]] const Array<T>& values() const& { return values_; }
  [[nodiscard]] Array<T> values() && {
    shape_ = {};
    return std::exchange(values_, {});
  }

  [[nodiscard]] const T& operator()(std::size_t row, std::size_t column) const {
    return values_[row * columns() + column];
  }
  [[nodiscard]] T& operator()(std::size_t row, std::size_t column) {
    return values_[row * columns() + column];
  }

  // Throws Error if the shapes do not fit.
  Matrix operator*(const Matrix& right) const {
    Array<T> product;
    product.storage_ = detail::multiply(values_.storage_, shape_, right.values_.storage_,
                                        right.shape_, Array<T>::kElement);
    return {rows(), right.columns(), std::move(product)};
  }

private:
  detail::ResetOnMove<detail::Shape> shape_;
  Array<T> values_;
};

}  // namespace ebbwork::arrays
