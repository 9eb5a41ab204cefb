#pragma once

#include "src/sdk/app.h"

namespace ebbwork::test {

// An app whose steps depend on earlier commits. It lists the Collatz sequence after the number in
// its input. Each number takes a round of ten steps, and all of those must see the number before.
// From a power of two on, it knows how many rounds are left. From 0 it never has a step ready.
const sdk::App& collatz_app();

}  // namespace ebbwork::test
