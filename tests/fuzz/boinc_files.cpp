#include "tests/fuzz/boinc_files.h"

#include <fstream>
#include <stdexcept>

#include "governor/gui_rpc.h"
#include "src/base/error.h"
#include "src/base/text.h"
#include "src/cli/boinc/project.h"
#include "src/protocol/client_state.h"
#include "stub/time_limit.h"
#include "tests/support/scratch.h"

namespace ebbwork::test {
namespace {

void attach_to(cli::XmlFile& app_info) {
  cli::add_entries(app_info,
                   {"survey", "multibeam", {cli::cpu_version(1), cli::gpu_version("amd")}},
                   {.number = "100", .api_version = "7.20.5", .bundled = {}});
}

void read_as_client_state(ByteView input) {
  const Scratch data_dir;
  std::ofstream(data_dir / "client_state.xml") << text_of(input);
  (void)cli::Project("a.org", data_dir / "", {}).client_state();
  stub::Assignment task;
  task.data_dir = data_dir / "";
  task.app = "survey";
  task.version = 100;
  task.grant.cpus = 1;
  stub::find_time_limit(task);
  protocol::client_apps(data_dir / "");
  governor::parse_results(text_of(input));
}

}  // namespace

void edit_boinc_files(ByteView input) {
  read_as_client_state(input);
  cli::XmlFile app_info("app_info.xml", decode_text(input), "app_info");
  app_info.require_no_stray_text();
  cli::attached_apps(app_info);
  const std::vector<cli::VersionKey> others = cli::versions_in(app_info, false);
  try {
    attach_to(app_info);
    const bool attached = !cli::versions_in(app_info, true).empty();
    cli::remove_entries(app_info);
    if (!attached || !cli::versions_in(app_info, true).empty()) throw Error("it had no effect");
    if (cli::versions_in(app_info, false) != others) throw Error("other versions have changed");
  } catch (const Error& error) {
    throw std::logic_error(std::string("an edit has failed: ") + error.what());
  }
}

std::vector<Bytes> boinc_file_seeds() {
  cli::XmlFile app_info("app_info.xml", R"(<?xml version="1.0"?>
<app_info>
<master_url>http://a.org/</master_url>
<!-- R & D -- ours -->
<app>
<name>survey</name>
</app>
<app_version>
<app_name>survey</app_name>
<version_num>100</version_num>
<avg_ncpus>1</avg_ncpus>
<flops>1e9</flops>
</app_version>
<active_task>
<result_name>a</result_name>
<slot>0</slot>
</active_task>
</app_info>
)",
                        "app_info");
  std::vector<Bytes> seeds;
  for (int attached = 0; attached < 2; ++attached, attach_to(app_info)) {
    seeds.emplace_back(bytes_of(app_info.text()).begin(), bytes_of(app_info.text()).end());
  }
  return seeds;
}

}  // namespace ebbwork::test
