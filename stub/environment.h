// Where the stub finds its dispatcher, and what it lets that inherit.
#pragma once

#include "src/protocol/rendezvous.h"
#include "stub/arguments.h"
#include "stub/client.h"

namespace ebbwork::stub {

// The client sets LD_LIBRARY_PATH relative to the slot, which the dispatcher leaves and outlives.
// Call before any thread starts.
void make_library_path_absolute();

// Creates the state directory if need be.
protocol::Rendezvous find_rendezvous(const Arguments& arguments, const Client& client);

// What the client or the command line has granted, whichever is less.
protocol::Grant grant_of(const Arguments& arguments, const Client& client);

// One of the app version's executables.
fs::path find_program(std::string_view name, const Client& client);

}  // namespace ebbwork::stub
