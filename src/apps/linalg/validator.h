#pragma once

#include <optional>

#include "src/sdk/input.h"

namespace ebbwork::linalg {

// Says how two .npy files differ, or gives nothing if they agree; docs/linalg.md says when they do.
// Throws InputError.
std::optional<std::string> compare_outputs(const sdk::Input& expected, const sdk::Input& actual);

}  // namespace ebbwork::linalg
