// A step is one fit. The steps go through the poles of one trial period after another.
//
// The convexity weight is tuned first, in rounds. A round fits the first ten trial periods. If
// their best shapes close up badly, the weight is doubled, and the next steps start again from the
// first period. If not, the round is the beginning of the result, and the steps go on to the rest.
#pragma once

#include <memory>

#include "src/sdk/app.h"

namespace ebbwork::period_search {

// Throws InputError.
std::unique_ptr<sdk::Job> make_job(const sdk::Input& unit);

}  // namespace ebbwork::period_search
