#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "src/protocol/messages.h"

namespace ebbwork::stub {

struct Arguments {
  std::string app;
  std::string task;
  std::optional<double> threads;
  std::optional<int> device;
  std::vector<protocol::GpuShare> gpus;  // without a client
  protocol::Options options;
  std::filesystem::path state_dir;
  std::filesystem::path rule_file;  // absolute; empty for the state directory's own
  bool supervised = false;          // by `ebbwork run`, which it reaches by socket_to_parent()
  bool help = false;
  bool version = false;
  // A project's command lines, and benchmark tools, carry options that are meant for other builds.
  std::vector<std::string> unknown;
};

// Throws InputError.
Arguments parse_arguments(std::span<const std::string_view> words);

std::string_view usage();

}  // namespace ebbwork::stub
