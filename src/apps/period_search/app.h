// The period search of Asteroids@home. See docs/asteroids.md.
#pragma once

#include "src/sdk/app.h"

namespace ebbwork::period_search {

const sdk::App& app();

}  // namespace ebbwork::period_search
