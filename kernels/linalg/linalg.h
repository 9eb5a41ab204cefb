// Linear algebra on batches of matrices. docs/linalg.md defines the results.
#pragma once

#include "kernels/linalg/terms.h"
#include "src/planner/family.h"

namespace ebbwork::kernels {

// The planner treats each operation as a family of its own.
enum class Operation : std::uint8_t { kSolve, kInverse, kTriangular, kHermitian, kEigen };

// The most rows that a matrix may have. Devices use 32 bits to count its elements, and those of its
// right-hand sides.
inline constexpr std::size_t kLargestSide = 16384;

// Each span holds one matrix after another, row by row. It is empty if the problem does not use it.
struct Operands {
  ByteView matrices;             // [count][size][size], or as the triangle says
  ByteView sides;                // [count][size][columns]: the right-hand sides
  std::span<std::byte> results;  // like the sides or the matrices, or [count][size] eigenvalues
  std::span<std::byte> vectors;  // [count][size][size], with an eigenvector in each column
  std::span<Status> statuses;    // [count]
};

// The number of bytes that one matrix takes in each of the Operands.
struct OperandBytes {
  std::size_t matrix = 0;
  std::size_t sides = 0;
  std::size_t result = 0;
  std::size_t vectors = 0;

  [[nodiscard]] std::size_t output() const { return result + vectors + sizeof(Status); }
  [[nodiscard]] std::size_t total() const { return matrix + sides + output(); }

  [[nodiscard]] Operands part(const Operands& all, std::size_t first, std::size_t count) const {
    return {all.matrices.subspan(first * matrix, count * matrix),
            all.sides.subspan(first * sides, count * sides),
            all.results.subspan(first * result, count * result),
            all.vectors.subspan(first * vectors, count * vectors),
            all.statuses.subspan(first, count)};
  }
};

struct LinalgProblem {
  class Kernel : public planner::AnyKernel {
  public:
    // Runs any problem that has the same operation, type and `vectors` as the one that the kernel
    // was built for. A matrix's results do not depend on the others in its batch, though their
    // rounding may depend on the `total`.
    virtual void run(const LinalgProblem& problem, const Operands& operands) = 0;
  };

  Operation operation = Operation::kSolve;
  bool complex = false;
  std::size_t size = 1;
  std::size_t count = 0;
  std::size_t columns = 0;  // of right-hand sides
  bool vectors = false;
  Triangle triangle = {};
  // A matrix has not converged when it has taken more QR sweeps than this for each of its rows.
  // The usual number is under 4.
  std::uint32_t patience = 100;
  bool single = false;  // all numbers are floats, not doubles
  // The matrices in the whole batch of which these are a part, if that is known.
  std::size_t total = 0;

  [[nodiscard]] bool has_sides() const {
    return operation == Operation::kSolve || operation == Operation::kTriangular;
  }
  [[nodiscard]] bool has_eigenvalues() const { return operation >= Operation::kHermitian; }
  [[nodiscard]] bool has_complex_results() const {
    return operation == Operation::kEigen || (complex && operation != Operation::kHermitian);
  }
  [[nodiscard]] bool has_complex_vectors() const {
    return complex || operation == Operation::kEigen;
  }
  [[nodiscard]] OperandBytes bytes() const;

  // Roughly, the real multiplications for one matrix.
  [[nodiscard]] double work() const;

  [[nodiscard]] LinalgProblem with_count(std::size_t other) const {
    LinalgProblem problem = *this;
    problem.count = other;
    return problem;
  }

  static const planner::Variants<LinalgProblem>& variants();
  [[nodiscard]] std::string describe() const;
  [[nodiscard]] LinalgProblem representative() const;
  [[nodiscard]] planner::CheckResults run_checks(Kernel& kernel) const;
  [[nodiscard]] planner::Benchmark benchmark(Kernel& kernel) const;
  auto operator<=>(const LinalgProblem&) const = default;
};

// Calls `function` with a zero of the type of the problem's matrices.
template <class Function>
auto with_type(const LinalgProblem& problem, const Function& function) {
  if (problem.single) return problem.complex ? function(std::complex<float>()) : function(0.0F);
  return problem.complex ? function(std::complex<double>()) : function(0.0);
}

// Operands that own their memory.
struct Workload {
  // Leaves the inputs empty.
  explicit Workload(const LinalgProblem& given);
  // Makes random inputs, which are the same on every call.
  static Workload random(const LinalgProblem& problem);

  // A copy with all numbers converted.
  [[nodiscard]] Workload in_precision(bool single) const;

  [[nodiscard]] Operands operands() { return {matrices, sides, results, vectors, statuses}; }

  LinalgProblem problem;
  Bytes matrices;
  Bytes sides;
  Bytes results;
  Bytes vectors;
  std::vector<Status> statuses;
};

// The build writes this from the list of variant files in kernels/CMakeLists.txt.
void add_linalg_variants(planner::Variants<LinalgProblem>& variants);

}  // namespace ebbwork::kernels
