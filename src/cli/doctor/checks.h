// The checks of `ebbwork doctor`. They change nothing, and their findings hold no key or password.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/cli/commands.h"
#include "src/gpu/gpu_list.h"

namespace ebbwork::cli {

struct Check {
  // A note is worth knowing, but does not keep any task from running as it should.
  enum Verdict : std::uint8_t { kOk, kNote, kFault };

  std::string topic;
  Verdict verdict = kOk;
  std::string finding;
  std::string cure = {};  // empty if all is well, or if the finding has the cure in it
};

using Checks = std::vector<Check>;

void check_installation(Checks& checks);
void check_opencl(const gpu::GpuList& gpu_list, Checks& checks);

// Checks a client, and ebbwork's attachment to each of its projects. Returns whether any of them
// has ebbwork. Throws Error if the user may not look.
bool check_client(const sdk::Apps& apps, const fs::path& data_dir, const gpu::GpuList& gpu_list,
                  Checks& checks);

// Checks whether the tasks of all that client's projects are governed. Returns whether a governor
// is running or is meant to be.
bool check_governor(const sdk::Apps& apps, const fs::path& data_dir, Checks& checks);

// Checks a state directory's rules, and any pause.
void check_active_rules(const sdk::Apps& apps, const fs::path& state_dir, Checks& checks);

// Checks a state directory's permissions, rules and wisdom. It need not exist yet.
void check_state_dir(const sdk::Apps& apps, const fs::path& state_dir, Checks& checks);

}  // namespace ebbwork::cli
