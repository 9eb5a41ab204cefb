#pragma once

#include "src/sdk/app.h"

namespace ebbwork::dispatcher {

// The whole of main() in `boinc-ebbwork`. It serves the socket that a stub has made for it, and
// ends the process when it has had no stub for a few seconds.
[[noreturn]] void serve(const sdk::Apps& apps, int argc, char** argv);

}  // namespace ebbwork::dispatcher
