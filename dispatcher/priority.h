// How the dispatcher keeps out of the volunteer's way, and the BOINC client's.
#pragma once

#include "rules/limits.h"

namespace ebbwork::dispatcher {

// For the whole process; call once, from the main thread. The session starts at idle priority.
void prepare_process();

// Against other sessions. It may take a moment. Call it from a thread whose priority is untouched.
void set_session_priority(rules::Priority priority);

// For the calling thread, for good: an unprivileged thread cannot take its priority back.
void set_thread_priority(rules::Priority priority);

}  // namespace ebbwork::dispatcher
