#pragma once

#include <array>

#include "src/apps/linalg/npy.h"

namespace ebbwork::linalg {

// An array's data, seen as a matrix of [rows][columns] for each step of a job. It is plain data.
class Stack {
public:
  Stack() = default;

  // The last `inner_axes` of the array, at most two, are those of one matrix. The others must
  // broadcast to `batch`, through which the steps count in C order.
  Stack(const NpyHeader& header, std::size_t inner_axes, const Shape& batch);

  // Reads the matrices of some steps row after row, and converts them to a floating type, which
  // is complex if they are. Throws InputError if the file has become too short.
  void read(const sdk::Input& input, std::size_t first, std::size_t count, Type wanted,
            Bytes& to) const;

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t columns() const { return columns_; }

private:
  struct Axis {
    std::size_t length = 1;  // in the batch
    std::size_t stride = 0;  // in stored matrices; 0 where one is repeated
  };

  [[nodiscard]] std::size_t stored_index(std::size_t step) const;
  void gather(const sdk::Input& input, std::size_t first, std::size_t count,
              std::span<std::byte> to) const;

  Type type_ = Type::kFloat64;
  bool fortran_order_ = false;
  bool big_endian_ = false;
  bool repeats_ = false;
  std::uint64_t data_offset_ = 0;
  std::size_t stored_count_ = 1;
  std::size_t rows_ = 1;
  std::size_t columns_ = 1;
  std::size_t axis_count_ = 0;
  std::array<Axis, kMostAxes> axes_{};  // from the batch's last, as far as the array has them
};

}  // namespace ebbwork::linalg
