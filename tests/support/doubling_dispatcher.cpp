// A dispatcher whose kernels are mostly faulty.

#include "dispatcher/serve.h"
#include "tests/support/doubling_app.h"

int main(int argc, char** argv) {
  ebbwork::test::register_faulty_doublers();
  ebbwork::dispatcher::serve({&ebbwork::test::doubling_app()}, argc, argv);
}
