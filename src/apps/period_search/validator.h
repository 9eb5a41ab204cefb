#pragma once

#include "src/sdk/app.h"

namespace ebbwork::period_search {

// "invalid", "different", "valid" or "faithful"; docs/asteroids.md defines them. Only the last
// passes. Throws InputError if `expected` cannot be read.
sdk::Verdict judge_result(const sdk::Input& expected, const sdk::Input& actual);

}  // namespace ebbwork::period_search
