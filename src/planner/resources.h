#pragma once

namespace ebbwork::planner {

// Call this before a variant is rejected. Libraries and drivers that run short of memory,
// descriptors or processes often abort, or report something else, so a variant is blamed only while
// this process can still get some of each. Throws TransientError if it cannot.
void require_spare_resources();

}  // namespace ebbwork::planner
