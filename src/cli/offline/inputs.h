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

}  // namespace ebbwork::cli
