#pragma once

#include <optional>

#include "src/sdk/input.h"

namespace ebbwork::linalg {

// How two .npy files differ, unless they agree; docs/linalg.md says when they do. Throws
// InputError.
std::optional<std::string> compare_outputs(const sdk::Input& expected, const sdk::Input& actual);

}  // namespace ebbwork::linalg
