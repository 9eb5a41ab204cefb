#include <random>

#include "kernels/linalg/linalg.h"
#include "kernels/linalg/sheet.h"

namespace ebbwork::kernels {
namespace {

Bytes uniform_doubles(std::size_t bytes) {
  std::mt19937_64 random(bytes);
  Bytes values(bytes);
  for (double& value : array_of<double>(std::span(values))) {
    value = static_cast<double>(random() >> 11) * 0x1p-52 - 1;
  }
  return values;
}

}  // namespace

Workload::Workload(const LinalgProblem& given)
    : problem(given),
      results(given.count * given.bytes().result),
      vectors(given.count * given.bytes().vectors),
      statuses(given.count) {}

Workload Workload::random(const LinalgProblem& problem) {
  Workload work(problem);
  work.matrices = uniform_doubles(problem.count * problem.bytes().matrix);
  work.sides = uniform_doubles(problem.count * problem.bytes().sides);
  if (problem.operation != Operation::kTriangular) return work;
  // The triangles are made diagonally dominant, or their solutions would grow exponentially.
  linalg::with_scalar(problem.complex, [&]<class T>(T /*zero*/) {
    const std::span<T> all = array_of<T>(std::span(work.matrices));
    for (T& value : all) value /= static_cast<double>(problem.size);
    for (std::size_t m = 0; m < problem.count; ++m) {
      const auto lines =
          linalg::lines_of(&all[m * all.size() / problem.count], problem.size, problem.triangle);
      for (std::size_t i = 0; i < problem.size; ++i) lines[i][i] += 2;
    }
  });
  return work;
}

}  // namespace ebbwork::kernels
