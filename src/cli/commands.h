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

struct CommonOptions {
  std::string state_dir;  // empty for the default
  std::string boinc_dir;  // likewise
  bool json = false;

  [[nodiscard]] fs::path offline_state_dir() const {
    return state_dir.empty() ? protocol::default_state_dir() : fs::absolute(state_dir);
  }
};

struct RunOptions {
  std::vector<std::string> inputs;
  std::string output_dir = ".";
  int threads = 0;
  std::vector<std::string> gpus;
  bool profile = false;
  std::string app;
  std::string rules;
  std::vector<std::string> settings;
};
int run(const sdk::Apps& apps, const RunOptions& options, const CommonOptions& common);

struct GenerateOptions {
  std::string output;
  std::uint64_t seed = 1;
  std::string size;  // empty for the app's default
  std::string app;
};
int generate(const sdk::App& app, const GenerateOptions& options, const CommonOptions& common);

struct CompareOptions {
  std::string expected;
  std::string actual;
  std::string app;
};
int compare(const sdk::App& app, const CompareOptions& options, const CommonOptions& common);

struct ReportOptions {
  std::vector<std::string> results;
  std::string output;
  std::string app;
};
int report(const sdk::App& app, const ReportOptions& options, const CommonOptions& common);

struct VerifyOptions {
  std::vector<std::string> inputs;
  std::string app;
  std::vector<std::string> settings;
};
int verify(const sdk::Apps& apps, const VerifyOptions& options, const CommonOptions& common);

struct ProjectOptions {
  std::string project;
  bool dry_run = false;
};
int detach(const ProjectOptions& options, const CommonOptions& common);

struct AttachOptions : ProjectOptions {
  std::string app;
  std::optional<std::string> app_name;
  std::optional<int> version_num;
  std::vector<int> threads;
  std::vector<std::string> gpus;
};
int attach(const sdk::Apps& apps, const AttachOptions& options, const CommonOptions& common);

struct StatusOptions {
  bool watch = false;
};
int status(const sdk::Apps& apps, const StatusOptions& options, const CommonOptions& common);

struct RulesOptions {
  std::string name;  // of a file or a profile
  std::vector<std::string> assumptions;
  std::string duration = "20s";
};
int check_rules(const sdk::Apps& apps, const RulesOptions& options, const CommonOptions& common);
int explain_rules(const sdk::Apps& apps, const RulesOptions& options, const CommonOptions& common);
int suggest_rules(const RulesOptions& options, const CommonOptions& common);
int list_rules(const CommonOptions& common);
int show_rules(const RulesOptions& options, const CommonOptions& common);
int use_rules(const sdk::Apps& apps, const RulesOptions& options, const CommonOptions& common);

struct PauseOptions {
  std::optional<std::string> duration;
};
int pause(const PauseOptions& options, const CommonOptions& common);
int resume(const CommonOptions& common);

struct BenchOptions {
  planner::Effort effort = planner::Effort::kMeasure;
  bool again = false;
  bool show = false;
  std::vector<std::string> kernels;
  std::vector<std::string> devices;
  std::vector<std::string> units;
  std::string export_to;
  std::string import_from;
  std::optional<std::string> report_to;
};
int bench(const sdk::Apps& apps, const BenchOptions& options, const CommonOptions& common);

int devices(const CommonOptions& common);

int doctor(const sdk::Apps& apps, const CommonOptions& common);

}  // namespace ebbwork::cli
