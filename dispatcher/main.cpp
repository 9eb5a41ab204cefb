#include "ebbwork/linalg/app.h"
#include "ebbwork/multibeam/app.h"

int main(int argc, char** argv) {
  ebbwork::dispatcher::serve({&ebbwork::multibeam::app(), &ebbwork::linalg::app()}, argc, argv);
}
