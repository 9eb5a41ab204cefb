#include "ebbwork/linalg/app.h"
#include "ebbwork/multibeam/app.h"
#include "ebbwork/period_search/app.h"

int main(int argc, char** argv) {
  using namespace ebbwork;
  dispatcher::serve({&multibeam::app(), &linalg::app(), &period_search::app()}, argc, argv);
}
