// The batches of ebbwork.h: their arguments are checked here, and turned into problems.

#include "bindings/c/batch_runs.h"
#include "bindings/c/memory.h"
#include "src/arrays/batch_operations.h"

namespace ebbwork::bindings {
namespace {

using kernels::LinalgProblem;
using kernels::Operation;

struct Addresses {
  const void* a = nullptr;
  const void* b = nullptr;
  void* results = nullptr;
  void* vectors = nullptr;
  std::uint8_t* statuses = nullptr;
};

LinalgProblem problem_for(Operation operation, int type, std::size_t count, std::size_t n,
                          std::size_t columns = 0) {
  if (type < EBBWORK_FLOAT32 || type > EBBWORK_COMPLEX128)
    refuse("a batch holds real or complex numbers, and {} is no such type", type);
  arrays::detail::check_limits(n, columns);
  return {.operation = operation,
          .complex = type >= EBBWORK_COMPLEX64,
          .size = n,
          .count = count,
          .columns = columns,
          .single = type == EBBWORK_FLOAT32 || type == EBBWORK_COMPLEX64,
          .total = count};
}

kernels::Triangle triangle_for(int flags) {
  if ((flags & ~(EBBWORK_UPPER | EBBWORK_UNIT_DIAGONAL | EBBWORK_BY_COLUMNS)) != 0)
    refuse("the triangle is {}, which is not made of the flags for that", flags);
  return {.upper = (flags & EBBWORK_UPPER) != 0,
          .unit_diagonal = (flags & EBBWORK_UNIT_DIAGONAL) != 0,
          .by_columns = (flags & EBBWORK_BY_COLUMNS) != 0};
}

void run_batch(const ebbwork_options* given, LinalgProblem problem, const Addresses& at) {
  const ebbwork_options options = given != nullptr ? *given : ebbwork_options{};
  if (options.threads < 0) refuse("the number of threads is {}", options.threads);
  problem.vectors = at.vectors != nullptr;
  const kernels::OperandBytes bytes = problem.bytes();
  const std::size_t count = problem.count;
  const std::size_t alignment = problem.single ? alignof(float) : alignof(double);
  const kernels::Operands all{
      bytes_at(at.a, "a", count, bytes.matrix, alignment),
      bytes_at(at.b, "b", count, bytes.sides, alignment),
      bytes_at(at.results, "the output", count, bytes.result, alignment),
      bytes_at(at.vectors, "vectors", count, bytes.vectors, alignment),
      array_of<kernels::Status>(bytes_at(static_cast<void*>(at.statuses), "statuses", count, 1))};
  if (all.results.empty()) {
    std::ranges::fill(all.statuses, kernels::Status::kOk);
  } else if (options.device != nullptr) {
    run_on_device(options, problem, all);
  } else {
    run_on_threads(options, problem, all);
  }
}

}  // namespace
}  // namespace ebbwork::bindings

using namespace ebbwork::bindings;

// NOLINTBEGIN(readability-non-const-parameter): the statuses are written by way of Addresses
int ebbwork_solve(const ebbwork_options* options, int type, size_t count, size_t n, size_t columns,
                  const void* a, const void* b, void* x, uint8_t* statuses) {
  return guarded([&] {
    run_batch(options, problem_for(Operation::kSolve, type, count, n, columns),
              {a, b, x, nullptr, statuses});
  });
}

int ebbwork_solve_triangular(const ebbwork_options* options, int type, size_t count, size_t n,
                             size_t columns, int triangle, const void* a, const void* b, void* x,
                             uint8_t* statuses) {
  return guarded([&] {
    LinalgProblem problem = problem_for(Operation::kTriangular, type, count, n, columns);
    problem.triangle = triangle_for(triangle);
    run_batch(options, problem, {a, b, x, nullptr, statuses});
  });
}

int ebbwork_inverse(const ebbwork_options* options, int type, size_t count, size_t n, const void* a,
                    void* inverses, uint8_t* statuses) {
  return guarded([&] {
    run_batch(options, problem_for(Operation::kInverse, type, count, n),
              {a, nullptr, inverses, nullptr, statuses});
  });
}

int ebbwork_eigenvalues(const ebbwork_options* options, int type, size_t count, size_t n,
                        const void* a, void* values, void* vectors, uint8_t* statuses) {
  return guarded([&] {
    run_batch(options, problem_for(Operation::kEigen, type, count, n),
              {a, nullptr, values, vectors, statuses});
  });
}

int ebbwork_hermitian_eigenvalues(const ebbwork_options* options, int type, size_t count, size_t n,
                                  const void* a, void* values, void* vectors, uint8_t* statuses) {
  return guarded([&] {
    run_batch(options, problem_for(Operation::kHermitian, type, count, n),
              {a, nullptr, values, vectors, statuses});
  });
}
// NOLINTEND(readability-non-const-parameter)
