#include "ebbwork/cli/multibeam/commands.h"
#include "ebbwork/linalg/app.h"
#include "ebbwork/multibeam/app.h"
#include "ebbwork/period_search/app.h"

int main(int argc, char** argv) {
  using namespace ebbwork;
  const cli::OwnCommands own{cli::compare_signals, cli::report_signals};
  return cli::execute({&multibeam::app(), &linalg::app(), &period_search::app()}, argc, argv, &own);
}
