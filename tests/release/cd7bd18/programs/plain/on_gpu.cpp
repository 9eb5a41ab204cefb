// With no argument, the examples of the manual. With a device's number, work that must run there.

#include <ebbwork/arrays/arrays.h>
#include <ebbwork/arrays/batch.h>
#include <ebbwork/arrays/gpu.h>

#include "show.h"

EBBWORK_OPERATOR(falling, { return a > b; });
EBBWORK_OPERATOR(larger, { return max(a, b); });
EBBWORK_GENERATOR(shifted, { re = row == column ? given[0] + (double)matrix : 1; });
EBBWORK_GENERATOR(ones, { re = 1; });

namespace released {
namespace {

using namespace ebbwork::arrays;

void follow_the_manual() {
  const Gpu gpu;

  Matrix<float> a;
  Matrix<float> b(100, 100);
  Matrix<float> c(100, 100);
  b(0, 0) = c(0, 0) = 2;
  a = b * c;

  Array<float> values = a.values();
  values.sort(falling);
  values.scan();
  fmt::print("arrays: {} {}\n", values[0], values.reduce(larger));

  const Array<double> given = {60};
  for (std::uint64_t first = 0; first < 20; first += 10) {
    const Batch<double> batch(10, 50, 50, shifted, first, given);
    const Results x = solve(batch, Batch<double>(10, 50, 1, ones));
    if (x.statuses()[0] == Status::kOk) fmt::print("from {}: {}\n", first, x.values.fetch(0)[0]);
  }

  const Gpu when_faster(Use::kWhenFaster);
  show("no such device", throws<ebbwork::InputError>([] { const Gpu absent(999); }));
}

void use_device(int number) {
  const Gpu gpu(number, Use::kAlways);
  show("named", !gpu.name().empty());

  Array<std::int32_t> values = {3, 1, 4, 1, 5};
  values.scan(larger);
  const std::uint64_t uploaded = gpu.copies();
  values.scan(larger);
  const std::uint64_t chained = gpu.copies();
  show_all("scan", values.read());
  const std::uint64_t downloaded = gpu.copies();
  show_all("scan again", values.read());
  show("copies", uploaded > 0, chained - uploaded, downloaded - chained, gpu.copies() - downloaded);

  show_all("generated", Batch<double>(2, 2, 2, shifted, 10, {60}).fetch(1));
}

}  // namespace
}  // namespace released

int main(int argc, char** argv) {
  try {
    argc > 1 ? released::use_device(std::stoi(argv[1])) : released::follow_the_manual();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
