// Tests that an app keeps the promises that the dispatcher relies on.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "src/sdk/app.h"

namespace ebbwork::sdk {

struct Promise {
  std::string name;
  std::optional<std::string> breach;  // nothing if it is kept
};

// Runs the job several times over, in this process and on the CPU. Throws whatever the app does if
// a plain run fails.  The kernel variants are checked in a child process.
std::vector<Promise> verify(const App& app, const std::vector<Input>& inputs,
                            const Options& options);

}  // namespace ebbwork::sdk
