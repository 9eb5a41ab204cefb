// Working memory for one matrix, and views of its rows.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "kernels/linalg/numbers.h"

namespace ebbwork::kernels::linalg {

inline constexpr std::size_t kCacheLine = 64;

// A matrix with more rows than this may take so long that its algorithm has to call yield().
inline constexpr std::size_t kLargeSize = 96;

// The indices begin <= i < end.
struct Range {
  std::size_t begin = 0;
  std::size_t end = 0;
};

// Widens the range to whole cache lines, and so to whole vectors of any target.
template <Scalar T>
Range padded(Range range) {
  constexpr std::size_t kStep = kCacheLine / sizeof(T);
  return {range.begin / kStep * kStep, (range.end + kStep - 1) / kStep * kStep};
}

// The rows or the columns of a matrix, whichever are contiguous. Element j of line i is
// lines[i][j], also in a packed triangle, whose lines grow or shrink by one.
template <class T>
struct Lines {
  T* first = nullptr;
  std::size_t stride = 0;
  std::ptrdiff_t growth = 0;

  T* operator[](std::size_t i) const { return first + (i * stride + growth * (i * (i + 1) / 2)); }
};

template <class T>
Lines<T> lines_of(T* elements, std::size_t size, Triangle triangle) {
  if (!triangle.packed) return {elements, size};
  return triangle.upper == triangle.by_columns ? Lines<T>{elements, 0, 1}
                                               : Lines<T>{elements, size, -1};
}

// Rows that are padded, and start on cache lines.
template <Scalar T>
class Sheet {
public:
  Sheet() = default;
  Sheet(const Sheet&) = delete;
  Sheet& operator=(const Sheet&) = delete;
  ~Sheet() = default;

  // If the shape is a new one, all elements become zeros.
  void shape(std::size_t rows, std::size_t columns) {
    if (rows == rows_ && columns == columns_) return;
    // An odd number of cache lines spreads a column over all of a cache's sets.
    stride_ = padded<T>({0, columns}).end | kCacheLine / sizeof(T);
    space_.assign(rows * stride_ + kCacheLine / sizeof(T), T());
    void* start = space_.data();
    std::size_t room = space_.size() * sizeof(T);
    first_ = static_cast<T*>(std::align(kCacheLine, rows * stride_ * sizeof(T), start, room));
    rows_ = rows;
    columns_ = columns;
  }

  void reset(std::size_t rows, std::size_t columns) {
    shape(rows, columns);
    std::fill_n(first_, rows * stride_, T());
  }

  void reset_to_identity(std::size_t size) {
    reset(size, size);
    for (std::size_t i = 0; i < size; ++i) (*this)[i][i] = 1;
  }

  T* operator[](std::size_t row) const { return first_ + row * stride_; }
  [[nodiscard]] std::size_t stride() const { return stride_; }
  [[nodiscard]] Lines<const T> lines() const { return {first_, stride_}; }

private:
  std::vector<T> space_;
  T* first_ = nullptr;
  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::size_t stride_ = 0;
};

}  // namespace ebbwork::kernels::linalg
