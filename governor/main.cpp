#include <cstdio>
#include <cstdlib>

#include "governor/governor.h"
#include "governor/status.h"
#include "governor/watchdog.h"
#include "src/base/log.h"
#include "src/platform/priority.h"
#include "src/platform/signals.h"
#include "src/protocol/manual_start.h"

namespace ebbwork::governor {
namespace {

int run_program(const std::vector<std::string_view>& arguments) try {
  prepare_signals();
  ignore_broken_pipes();
  if (arguments.size() == 1 && arguments[0] == kWatchdogFlag) {
    run_watchdog();
    return kExitDone;
  }
  if (arguments.size() < 5 || arguments[0] != kGovernFlag) {
    return protocol::answer_manual_start(kProgramName, arguments, "`ebbwork govern`",
                                         "Run that command instead");
  }
  // The client goes by this name, and would take a process without "boinc" in it for foreign load.
  name_this_thread("boinc-governor");
  allow_many_files();
  log::set_sink([](log::Level level, const std::string& line) {
    (void)std::fprintf(stderr, "%s%s\n", level == log::Level::kWarning ? "warning: " : "",
                       line.c_str());
  });
  govern({arguments[1],
          std::stoi(std::string(arguments[2])),
          arguments[3],
          arguments[4],
          {arguments.begin() + 5, arguments.end()}});
  return kExitDone;
} catch (const std::exception& error) {
  return report_failure("ebbwork", error);
}

}  // namespace
}  // namespace ebbwork::governor

// Other threads may still be waiting for the client or a sensor, so nothing may be destroyed.
int main(int argc, char** argv) {
  std::quick_exit(ebbwork::governor::run_program({argv + 1, argv + argc}));
}
