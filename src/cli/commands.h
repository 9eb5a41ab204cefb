// The commands of `ebbwork`. Each returns its exit status, or throws.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "src/base/error.h"
#include "src/planner/wisdom.h"
#include "src/protocol/state_dir.h"
#include "src/sdk/app.h"

namespace ebbwork::cli {

// What the command line says. The table in command_table.cpp gives the flag for each field, and the
// commands that take it. An empty string stands for a flag that was not given.
struct Arguments {
  sdk::Apps apps;  // those of this executable

  // For several commands
  std::string state_dir;
  std::string boinc_dir;
  bool json = false;
  std::string app;
  std::vector<std::string> files;
  std::string output = ".";
  std::vector<std::string> settings;
  std::vector<std::string> gpus;
  std::string rules;  // the name of a rule file or a profile
  std::optional<std::string> report_to;
  bool recursive = false;
  bool week = false;

  // run
  int threads = 0;
  bool profile = false;
  bool progress = false;
  std::optional<std::string> inputs_from;

  // table
  std::optional<std::string> table_to;

  // pause and throttle
  std::string percent;
  std::vector<std::string> words;  // that say for how long

  // history
  enum class HistoryAction : std::uint8_t { kShow, kTurnOff, kTurnOn, kClear };
  HistoryAction history_action = HistoryAction::kShow;
  std::string day = "today";
  std::optional<int> days;

  // rules suggest
  std::optional<std::string> duration;

  // generate
  std::uint64_t seed = 1;
  std::string size;

  // compare
  std::string expected;
  std::string actual;

  // attach and detach
  std::string project;
  bool dry_run = false;
  std::optional<std::string> app_name;
  std::optional<int> version_num;
  std::vector<int> thread_counts;

  // check-gpu
  std::optional<std::string> gpu;
  std::string gpu_report = "ebbwork-gpu-report.txt";

  // govern
  int gui_rpc_port = 31416;

  // status
  bool watch = false;

  // rules explain
  std::vector<std::string> assumptions;

  // bench
  planner::Effort effort = planner::Effort::kMeasure;
  bool again = false;
  bool show = false;
  std::vector<std::string> kernels;
  std::vector<std::string> devices;
  std::string export_to;
  std::string import_from;

  [[nodiscard]] fs::path offline_state_dir() const {
    return state_dir.empty() ? default_state_dir() : fs::absolute(state_dir);
  }
};

int run(const Arguments& args);
int generate(const Arguments& args);
int compare(const Arguments& args);
int report(const Arguments& args);
int table(const Arguments& args);
int verify(const Arguments& args);
int attach(const Arguments& args);
int detach(const Arguments& args);
int govern(const Arguments& args);
int status(const Arguments& args);
int show_history(const Arguments& args);
int bench(const Arguments& args);
int list_rules(const Arguments& args);
int show_rules(const Arguments& args);
int use_rules(const Arguments& args);
int edit_rules(const Arguments& args);
int turn_rules_off(const Arguments& args);
int check_rules(const Arguments& args);
int explain_rules(const Arguments& args);
int suggest_rules(const Arguments& args);
int pause(const Arguments& args);
int throttle(const Arguments& args);
int resume(const Arguments& args);
int devices(const Arguments& args);
int check_gpu(const Arguments& args);
int doctor(const Arguments& args);

// How long `rules suggest` watches by default.
inline constexpr const char* kWatchTime = "20s";

}  // namespace ebbwork::cli
