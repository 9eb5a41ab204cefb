// Arrays, batches and streams in a program that links no OpenCL.

#include <ebbwork/arrays/arrays.h>
#include <ebbwork/arrays/batch.h>
#include <ebbwork/arrays/stream.h>

#include <limits>

#include "show.h"

EBBWORK_OPERATOR(falling, { return a > b; });
EBBWORK_OPERATOR(larger, { return max(a, b); });
EBBWORK_OPERATOR(by_tens, { return (uint)a / 10 < (ulong)b / 10; });
EBBWORK_OPERATOR(later, { return b; });
EBBWORK_OPERATOR(every_word, {
  const T rounded = ceil(a) + floor(a) + copysign(a, -b) + fabs(-b) + fma(a, b, a) + sqrt(b);
  const T chosen = fmax(a, b) + fmin(a, b) + max(a, b) + min(a, b);
  const T smooth = cos(a) + exp(a) + log(b) + pow(a, b) + sin(a);
  return isinf(a) || isnan(a) || signbit(a) ? a : rounded + chosen + smooth;
});
EBBWORK_GENERATOR(shifted, { re = row == column ? given[0] + (double)matrix : 1; });
EBBWORK_GENERATOR(ones, { re = 1; });
EBBWORK_GENERATOR(twisted, {
  re = row == column ? 4 + (double)(matrix + row) : 1;
  im = (double)row - (double)column;
});

namespace released {
namespace {

using namespace ebbwork::arrays;

constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

template <class T>
void use_element(const std::string& name) {
  Array<T> values = {3, 1, 4, 2};
  show(name + " reduce", values.reduce());
  const Matrix<T> square(2, 2, values);
  show_all(name + " product", (square * square).values());
  values.sort();
  show_all(name + " sort", values.read());
  values.scan();
  show_all(name + " scan", values);
}

void use_operators() {
  Array<double> odd = {kNan, 0.0, 2, -0.0, -1};
  odd.sort();
  show_all("odd sort", odd);
  odd.sort(falling);
  show_all("odd falling", odd);

  const std::vector<std::int32_t> given = {25, 13, 21, 38, 11};
  Array<std::int32_t> values(given);
  show("reduce by", values.reduce(larger), values.reduce(larger, 50), values.reduce(later, 50));
  Array<std::int32_t> copy = values;
  copy.scan(larger);
  show_all("scan by", copy);
  values.sort(by_tens);
  show_all("stable sort", values);
  show("words", Array<double>{1.5, 4}.reduce(every_word));
}

void use_edges() {
  const Array<std::int32_t> none;
  show("empty", none.size(), none.reduce(), throws([&] { return none.reduce(larger); }),
       none.reduce(larger, 7));
  show("wrapped", Array<std::int32_t>{2'147'483'647, 1}.reduce(),
       Array<std::uint64_t>{~std::uint64_t{0}, 3}.reduce());

  Array<float> zeros(3);
  zeros.write()[0] = 5;
  zeros[2] = 6;
  show_all("written", zeros);

  Matrix<float> wide(2, 3);
  wide(1, 0) = 9;
  show("misfit", throws([&] { return wide * Matrix<float>(4, 5); }),
       throws([] { return Matrix<float>(2, 2, {1, 2, 3}); }), wide.rows(), wide.columns(),
       std::as_const(wide)(1, 0), wide.values()[3]);
}

void use_batches() {
  const Array<double> given = {60};
  const Batch<double> a(2, 3, 3, shifted, 10, given);
  show("shape", a.count(), Batch<double>(1, 4, 5).rows(), Batch<double>(1, 4, 5).columns());
  show_all("shifted", a.read());
  Results x = solve(a, Batch<double>(2, 3, 1, ones));
  show_all("solve", x.values.read());
  x = inverse(a, std::move(x));
  show_all("inverse", x.values.fetch(1));
  x = solve(a, a, std::move(x));
  show_all("solve many", x.values.read());
  show("batch misfit", throws([&] { return solve(a, Batch<double>(2, 4, 1)); }),
       throws([&] { return a.fetch(2); }));

  const std::vector<double> elements = {2, 0, 0, 4, 1, 2, 1, 2, 1, 0, 0, 1};
  Batch<double> mixed(3, 2, 2, elements);
  mixed.write()[8] = kNan;
  const Results<double> inverses = inverse(mixed);
  show_all("statuses", inverses.statuses());
  show("flagged", inverses.values(0, 1, 1), inverses.values(1, 0, 0), inverses.values(2, 0, 0));
  show("status names", Status::kOk, Status::kSingular, Status::kNotFinite, Status::kNotConverged);
}

void use_triangles() {
  const std::vector<double> elements = {2, 3, 5, 4};
  const Batch<double> a(1, 2, 2, elements);
  const Batch<double> packed(1, 1, 3, std::span(elements).first(3));
  const Batch<double> b(1, 2, 1, ones);
  show_all("lower", solve(a, Triangle{}, b).values.read());
  show_all("upper", solve(a, Triangle{.upper = true}, b, Results<double>()).values.read());
  show_all("unit", solve(a, Triangle{.unit_diagonal = true}, b).values.read());
  show_all("by columns", solve(a, Triangle{.by_columns = true}, b).values.read());
  show_all("packed", solve(packed, Triangle{.packed = true}, b).values.read());
}

void use_eigenproblems() {
  const Batch<Complex> a(1, 3, 3, twisted);
  show_all("twisted", a.read());
  Results<double, Complex> hermitian = hermitian_eigenvalues(a);
  show_all("eigvalsh", hermitian.values.read());
  hermitian = hermitian_eigenvalues(a, Vectors::kYes, std::move(hermitian));
  show_all("eigh", hermitian.vectors.read());

  const std::vector<double> elements = {1, -4, 1, 1};
  const Batch<double> turn(1, 2, 2, elements);
  Results<Complex> general = eigenvalues(turn, Vectors::kNo);
  show_all("eigvals", general.values.read());
  general = eigenvalues(turn, Vectors::kYes, std::move(general));
  show_all("eig", general.vectors.read());
}

void use_stream() {
  std::vector<Complex> received;
  Stream stream(3);
  for (std::uint64_t first = 0; first < 8; ++first) {
    stream.push([a = Batch<Complex>(1, 1, 1, twisted, first)] { return inverse(a); },
                [&](const Results<Complex>& x) { received.push_back(x.values.read()[0]); });
  }
  stream.finish();
  show_all("stream", received);

  Stream failing;
  failing.push([] { return inverse(Batch<double>(1, 2, 3)); }, [](const Results<double>&) {});
  show("stream error", throws([&] { failing.finish(); }));
}

}  // namespace
}  // namespace released

int main() {
  using namespace released;
  try {
    use_element<std::int32_t>("int32");
    use_element<std::uint32_t>("uint32");
    use_element<std::int64_t>("int64");
    use_element<std::uint64_t>("uint64");
    use_element<float>("float");
    use_element<double>("double");
    use_operators();
    use_edges();
    use_batches();
    use_triangles();
    use_eigenproblems();
    use_stream();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
