// The commands of `ebbwork`. Each returns its exit status, or throws.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "ebbwork/protocol/state_dir.h"
#include "ebbwork/sdk/app.h"

namespace ebbwork::cli {

struct CommonOptions {
  std::string state_dir;  // empty for the default
  bool json = false;

  [[nodiscard]] fs::path offline_state_dir() const {
    return state_dir.empty() ? protocol::default_state_dir() : fs::absolute(state_dir);
  }
};

struct RunOptions {
  std::vector<std::string> inputs;
  std::string output_dir = ".";
  int threads = 0;
  std::string app;
  std::vector<std::string> settings;
};
int run(const sdk::Apps& apps, const RunOptions& options, const CommonOptions& common);

struct GenerateOptions {
  std::string output;
  std::uint64_t seed = 1;
  std::string size = "small";
};
std::vector<std::string> generated_sizes();
int generate(const GenerateOptions& options, const CommonOptions& common);

struct CompareOptions {
  std::string expected;
  std::string actual;
};
int compare(const CompareOptions& options, const CommonOptions& common);

struct ProjectOptions {
  std::string project;
  std::string boinc_dir;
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
  std::string boinc_dir;
  bool watch = false;
};
int status(const StatusOptions& options, const CommonOptions& common);

}  // namespace ebbwork::cli
