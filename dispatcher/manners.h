// How the dispatcher keeps out of the volunteer's way, and the BOINC client's.
#pragma once

namespace ebbwork::dispatcher {

// For the whole process; call once, from the main thread.
void mind_process_manners();

// For the calling thread, for good: an unprivileged thread cannot take its priority back.
void yield_to_everything();

}  // namespace ebbwork::dispatcher
