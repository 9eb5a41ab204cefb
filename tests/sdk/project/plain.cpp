#include <ebbwork/arrays/arrays.h>
#include <ebbwork/arrays/gpu.h>

EBBWORK_OPERATOR(falling, { return a > b; });

int main() {
  using namespace ebbwork::arrays;
  const Gpu gpu;
  const Matrix<float> b(2, 2, {1, 2, 3, 4});
  Array<float> values = (b * b).values();
  values.sort(falling);
  values.scan();
  for (const float value : values) fmt::print("{} ", value);
}
