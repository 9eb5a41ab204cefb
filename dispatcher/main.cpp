#include "src/apps/linalg/app.h"
#include "src/apps/multibeam/app.h"
#include "src/apps/period_search/app.h"

int main(int argc, char** argv) {
  using namespace ebbwork;
  dispatcher::serve({&multibeam::app(), &linalg::app(), &period_search::app()}, argc, argv);
}
