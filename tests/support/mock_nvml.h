#pragma once

#include <atomic>

namespace ebbwork::test {

// The state of the stand-in for NVIDIA's library, whose function mock_nvml() returns its address.
struct MockNvml {
  std::atomic<unsigned> load_percent = 64;
  std::atomic<bool> hangs = false;  // every query, until this is false again

  std::atomic<int> sessions = 0;  // that are open
  std::atomic<int> queries = 0;
};

}  // namespace ebbwork::test
