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

template <class From, class To>
Bytes converted(ByteView numbers) {
  Bytes result(numbers.size() / sizeof(From) * sizeof(To));
  std::ranges::copy(array_of<const From>(numbers), array_of<To>(std::span(result)).begin());
  return result;
}

}  // namespace

Workload::Workload(const LinalgProblem& given)
    : problem(given),
      results(given.count * given.bytes().result),
      vectors(given.count * given.bytes().vectors),
      statuses(given.count) {}

Workload Workload::in_precision(bool single) const {
  if (single == problem.single) return *this;
  LinalgProblem other = problem;
  other.single = single;
  Workload work(other);
  for (const auto part :
       {&Workload::matrices, &Workload::sides, &Workload::results, &Workload::vectors})
    work.*part =
        single ? converted<double, float>(this->*part) : converted<float, double>(this->*part);
  work.statuses = statuses;
  return work;
}

Workload Workload::random(const LinalgProblem& problem) {
  if (problem.single) {
    LinalgProblem in_doubles = problem;
    in_doubles.single = false;
    return random(in_doubles).in_precision(true);
  }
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
