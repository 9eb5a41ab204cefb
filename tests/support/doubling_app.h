#pragma once

#include "src/sdk/app.h"

namespace ebbwork::test {

// An app that doubles numbers with a planned kernel, once for each character of its input. Its
// output has a '+' for each time that the result was right.
const sdk::App& doubling_app();

// "boastful" is the estimate's choice and "modest" the fastest, for sizes that are multiples of 4.
// For multiples of 8, such as the app's, there are faulty ones too that promise more.
void register_faulty_doublers();

}  // namespace ebbwork::test
