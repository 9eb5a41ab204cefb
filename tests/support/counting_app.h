#pragma once

#include "src/sdk/app.h"

namespace ebbwork::test {

// An app whose steps are the characters of its input. Its output is '[', those characters, and ']'
// with their number. A '.' ends the job early, and a '!' makes its slice throw.
const sdk::App& counting_app();

}  // namespace ebbwork::test
