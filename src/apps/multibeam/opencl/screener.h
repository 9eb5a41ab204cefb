#pragma once

#include "src/sdk/opencl.h"

namespace ebbwork::multibeam {

// The fast search of search/screener.h, on a device. It enqueues a whole slice, in batches of pairs
// of one length, and waits once.
std::unique_ptr<sdk::OpenclRunner> make_opencl_screener(const opencl::Planner& planner,
                                                        opencl::Queue& queue);

}  // namespace ebbwork::multibeam
