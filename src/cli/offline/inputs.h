#pragma once

#include <optional>
#include <string>
#include <vector>

#include "ebbwork/base/error.h"
#include "ebbwork/base/files.h"
#include "ebbwork/sdk/app.h"

namespace ebbwork::cli {

struct NamedInput {
  fs::path path;     // as the user gave it
  std::string name;  // of its task, and the start of its results' names
  std::optional<Flaw> flaw = std::nullopt;
};

// The files among `arguments`, and the app's inputs in each folder among them, in name order.
// A file that is named twice is listed once.
std::vector<NamedInput> list_inputs(const std::vector<std::string>& arguments,
                                    const sdk::AppInfo& app);

// For a command that opens it in its own process. Throws InputError.
sdk::Input read_input(const std::string& path, const sdk::AppInfo& app);

// The first app whose inputs have that file's extension, or else the default.
const sdk::App& app_for(const fs::path& input, const sdk::Apps& apps);

}  // namespace ebbwork::cli
