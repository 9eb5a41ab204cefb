#include <cstdio>
#include <string_view>
#include <vector>

#include "src/base/version.h"
#include "src/platform/signals.h"
#include "stub/boinc_client.h"
#include "stub/stub_loop.h"

int main(int argc, char** argv) {
  using namespace ebbwork;
  try {
    const std::vector<std::string_view> words(argv + 1, argv + argc);
    const stub::Arguments arguments = stub::parse_arguments(words);
    if (arguments.help) {
      fmt::print("{}", stub::usage());
    } else if (arguments.version) {
      fmt::print("{} {}\n", protocol::kStubName, version());
    } else {
      prepare_signals();
      stub::make_library_path_absolute();
      stub::RealSystem system;
      stub::BoincClient client;
      Fd supervisor = arguments.supervised ? socket_to_parent() : Fd();
      stub::StubLoop(arguments, client, system, std::move(supervisor)).run();
    }
    return kExitDone;
  } catch (const std::exception& error) {
    return report_failure(protocol::kStubName, error);
  }
}
