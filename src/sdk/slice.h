#pragma once

#include <cstdint>
#include <tuple>

#include "src/base/bytes.h"
#include "src/base/non_copyable.h"
#include "src/sdk/input.h"

namespace ebbwork::sdk {

// The number of one of a job's pieces of work, from 0.
using Step = std::uint64_t;

// The steps first <= step < end. A slice is plain data, so it can run in any thread or process.
struct Slice {
  Step first = 0;
  Step end = 0;
  Bytes hints;  // from Job::hints(), at some moment before the commit of `first`

  static auto fields(auto& self) { return std::tie(self.first, self.end, self.hints); }
};

// A job's read-only data, as mapped where a slice runs.
struct JobData {
  std::uint64_t id = 0;  // never the same for two jobs that one runner sees
  ByteView bytes;
  std::span<const Input> inputs = {};  // from Job::inputs()
};

// Computes slices, of any of its app's jobs and in any order. One thread uses it at a time.
// It may keep scratch memory and caches, as long as the jobs' results do not depend on them.
class SliceRunner : public Polymorphic {
public:
  // Returns what Job::commit() gets.
  virtual Bytes run(const JobData& data, const Slice& slice) = 0;
};

}  // namespace ebbwork::sdk
