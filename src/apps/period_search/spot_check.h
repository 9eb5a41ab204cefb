#pragma once

#include "src/sdk/app.h"

namespace ebbwork::period_search {

// See sdk::App::spot_check().
//
// One fit runs on both devices. Now and then a fit amplifies rounding until it ends somewhere else,
// so a difference alone proves nothing. docs/asteroids.md describes the tests that then follow.
std::optional<std::string> check_fit(const sdk::JobData& data, sdk::Step step,
                                     sdk::SliceRunner& suspect, sdk::SliceRunner& trusted);

}  // namespace ebbwork::period_search
