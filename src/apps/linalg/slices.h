// How a slice is worked through on any device, and what it returns.
#pragma once

#include "src/apps/linalg/setup.h"

namespace ebbwork::linalg {

// A slice's output has the results of all its matrices, then their vectors, then their statuses.
template <class Byte>
struct SliceOutput {
  SliceOutput(const kernels::OperandBytes& bytes, std::span<Byte> all)
      : count(all.size() / bytes.output()),
        results(all.first(count * bytes.result)),
        vectors(all.subspan(results.size(), count * bytes.vectors)),
        statuses(all.last(count)) {}

  // For some of the matrices, and without their inputs.
  [[nodiscard]] kernels::Operands operands(const kernels::OperandBytes& bytes, std::size_t first,
                                           std::size_t number) const {
    return {{},
            {},
            results.subspan(first * bytes.result, number * bytes.result),
            vectors.subspan(first * bytes.vectors, number * bytes.vectors),
            array_of<kernels::Status>(statuses.subspan(first, number))};
  }

  std::size_t count;
  std::span<Byte> results;
  std::span<Byte> vectors;
  std::span<Byte> statuses;
};

// Reads a slice's inputs a piece at a time, and has each piece computed.
class PieceByPiece {
public:
  using Compute = std::function<void(const kernels::LinalgProblem&, const kernels::Operands&)>;

  // A piece has at least one matrix.
  explicit PieceByPiece(std::size_t piece_bytes) : piece_bytes_(piece_bytes) {}

  Bytes run(const sdk::JobData& data, const sdk::Slice& slice, const Compute& compute);

private:
  std::size_t piece_bytes_;
  Bytes matrices_;
  Bytes sides_;
};

// A piece of this size is still in the cache when it has been read.
inline constexpr std::size_t kCpuPieceBytes = std::size_t{2} << 20;

// The spot check for one matrix. The GPU's result must have a small residual, and the same status
// as the CPU's unless rounding could decide the status.
std::optional<std::string> check_step(const sdk::JobData& data, sdk::Step step,
                                      sdk::SliceRunner& suspect, sdk::SliceRunner& trusted);

}  // namespace ebbwork::linalg
