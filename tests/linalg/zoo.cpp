#include "zoo.h"

#include <random>

#include "kernels/linalg/sheet.h"

namespace ebbwork::test {
namespace {

using kernels::LinalgProblem;
using kernels::Operation;
using kernels::linalg::Complex;

class Breeder {
public:
  Breeder(const LinalgProblem& problem, std::size_t seed)
      : n_(problem.size),
        complex_(problem.complex),
        single_(problem.single),
        hermitian_(problem.operation == Operation::kHermitian),
        random_(seed) {}

  // Row after row.
  std::vector<Complex> make(Breed breed) {
    std::vector<Complex> a(n_ * n_);
    for (std::size_t i = 0; i < n_; ++i) {
      for (std::size_t j = 0; j < n_; ++j) a[i * n_ + j] = element(breed, i, j);
    }
    const bool graded = breed == Breed::kIllConditioned || breed == Breed::kPoorlyConditioned;
    const bool singular_values = graded && !hermitian_;
    if (graded || breed == Breed::kDefective || breed == Breed::kRepeated) {
      for (int round = 0; round < 8; ++round) {
        const std::vector<Complex> u = reflector();
        reflect(a, u);
        reflect(a, singular_values ? reflector() : u);
      }
    }
    return a;
  }

private:
  Complex draw() { return {normal_(random_), complex_ ? normal_(random_) : 0}; }

  [[nodiscard]] double grade(std::size_t i, double orders) const {
    // Floats have that share of the digits of doubles.
    if (single_) orders *= 0.404;
    return std::pow(10,
                    -orders * static_cast<double>(i) / std::max(static_cast<double>(n_ - 1), 1.0));
  }

  Complex element(Breed breed, std::size_t i, std::size_t j) {
    const double diagonal = i == j ? 1 : 0;
    switch (breed) {
      case Breed::kRandom:
        return draw();
      case Breed::kBadlyScaled:
        return draw() * grade(i * 3 % n_, 20) * grade(hermitian_ ? j * 3 % n_ : n_ - 1 - j, 20);
      case Breed::kDisguised:
        return draw() * grade(i, 12) / grade(j, 12);
      case Breed::kTiny:
        return draw() * (single_ ? 1e-30 : 1e-290);
      case Breed::kHuge:
        return draw() * (single_ ? 1e30 : 1e290);
      case Breed::kIllConditioned:
        return diagonal * grade(i, 14.65);
      case Breed::kPoorlyConditioned:
        return diagonal * grade(i, 14.65 / 2);
      case Breed::kPivotNeeding:
        return i == j && n_ > 1 ? 0 : draw() * (i + j + 1 == n_ ? 1 : 1e-12);
      case Breed::kCyclic:
        return i == (j + 1) % n_ ? 1 : 0;
      case Breed::kDefective:
      case Breed::kJordan:
        return 2 * diagonal + (i + 1 == j ? 1 : 0);
      case Breed::kRepeated:
        return diagonal * (i % 3 == 0 ? -1 : 2);
    }
    return 0;
  }

  std::vector<Complex> reflector() {
    std::vector<Complex> u(n_);
    double length = 0;
    for (Complex& value : u) length += std::norm(value = draw());
    for (Complex& value : u) value *= std::sqrt(2 / length);
    return u;
  }

  // a becomes the adjoint of a (1 - u u*).
  void reflect(std::vector<Complex>& a, const std::vector<Complex>& u) const {
    std::vector<Complex> adjoint(n_ * n_);
    for (std::size_t i = 0; i < n_; ++i) {
      Complex dot;
      for (std::size_t j = 0; j < n_; ++j) dot += a[i * n_ + j] * u[j];
      for (std::size_t j = 0; j < n_; ++j) {
        adjoint[j * n_ + i] = std::conj(a[i * n_ + j] - dot * std::conj(u[j]));
      }
    }
    a = adjoint;
  }

  std::size_t n_;
  bool complex_;
  bool single_;
  bool hermitian_;
  std::mt19937_64 random_;
  std::normal_distribution<double> normal_;
};

// The triangle of a matrix's own numbers, with a diagonal that keeps the solution finite.
template <class T>
void store_triangle(const LinalgProblem& problem, const std::vector<Complex>& a, std::span<T> to) {
  const std::size_t n = problem.size;
  const kernels::Triangle triangle = problem.triangle;
  const double largest = std::abs(std::ranges::max(a, {}, [](Complex x) { return std::abs(x); }));
  std::ranges::fill(to, NAN);
  const auto lines = kernels::linalg::lines_of(to.data(), n, triangle);
  for (std::size_t i = 0; i < n; ++i) {
    for (std::size_t j = triangle.upper ? i : 0; j < (triangle.upper ? n : i + 1); ++j) {
      if (i == j && triangle.unit_diagonal) continue;
      const Complex value = a[i * n + j] + (i == j ? largest * 1.01 : 0);
      (triangle.by_columns ? lines[j][i] : lines[i][j]) =
          kernels::linalg::narrowed<T>(triangle.unit_diagonal ? value / largest : value);
    }
  }
}

}  // namespace

kernels::Workload zoo_for(const LinalgProblem& problem) {
  kernels::Workload work = kernels::Workload::random(problem).in_precision(false);
  const std::size_t bytes = work.problem.bytes().matrix;
  for (std::size_t m = 0; m < problem.count; ++m) {
    const std::vector<Complex> a = Breeder(problem, m).make(static_cast<Breed>(m % kBreeds));
    kernels::linalg::with_scalar(problem.complex, [&]<class T>(T /*zero*/) {
      const std::span<T> to = array_of<T>(std::span(work.matrices).subspan(m * bytes, bytes));
      if (problem.operation == Operation::kTriangular) {
        store_triangle(problem, a, to);
      } else {
        std::ranges::transform(a, to.begin(), kernels::linalg::narrowed<T>);
      }
    });
  }
  return work.in_precision(problem.single);
}

}  // namespace ebbwork::test
