#include "src/apps/linalg/app.h"
#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/report/report.h"
#include "src/apps/period_search/app.h"

int main(int argc, char** argv) {
  using namespace ebbwork;
  const cli::OwnCommands own{cli::compare_signals, cli::report_signals};
  return cli::execute({&multibeam::app(), &linalg::app(), &period_search::app()}, argc, argv, &own);
}
