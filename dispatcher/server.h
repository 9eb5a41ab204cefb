#pragma once

#include "ebbwork/sdk/app.h"

namespace ebbwork::dispatcher {

// The whole of a dispatcher's main(), for the apps that are linked into it. It serves the socket
// that a stub made for it until it has had no stub for a few seconds, then ends the process.
[[noreturn]] void serve(const sdk::Apps& apps, int argc, char** argv);

}  // namespace ebbwork::dispatcher
