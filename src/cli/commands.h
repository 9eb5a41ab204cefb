// The commands of `ebbwork`. Each returns its exit status, or throws.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ebbwork/sdk/app.h"

namespace ebbwork::cli {

struct CommonOptions {
  std::string state_dir;  // empty for the default
  bool json = false;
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

}  // namespace ebbwork::cli
