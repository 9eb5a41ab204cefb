#pragma once

#include "src/sdk/app.h"

namespace ebbwork::cli {

// The whole of main() in `ebbwork`. It runs the command in `argv`, and returns the exit status.
int execute(const sdk::Apps& apps, int argc, char** argv);

}  // namespace ebbwork::cli
