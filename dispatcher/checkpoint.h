#pragma once

#include <cstdint>
#include <tuple>
#include <vector>

#include "src/base/hasher.h"
#include "src/sdk/slice.h"

namespace ebbwork::dispatcher {

// How much of an output the commits so far have written.
struct OutputMark {
  std::uint64_t length = 0;
  std::uint64_t hash = 0;

  static auto fields(auto& self) { return std::tie(self.length, self.hash); }
};

// All that it takes, beside the inputs and the outputs so far, to go on with a job.
struct Checkpoint {
  std::uint64_t input_hash = 0;  // of the app's name, the options and the inputs
  sdk::Step next_step = 0;
  std::vector<OutputMark> outputs;
  Bytes job_state;

  // Of all its hashes. It follows from the file's format.
  Hasher::Algorithm algorithm = Hasher::Algorithm::kXxh3;

  static auto fields(auto& self) {
    return std::tie(self.input_hash, self.next_step, self.outputs, self.job_state);
  }
};

// The file is "ebbwork checkpoint\n", a 32-bit format version, the fields as base/serial.h encodes
// them, and a 64-bit hash of all that. The hashes are XXH3 in format 2, and FNV-1a in format 1.
Bytes pack_checkpoint(const Checkpoint& checkpoint);

// Throws Error, with the reason, if the bytes are not usable.
Checkpoint unpack_checkpoint(ByteView bytes);

}  // namespace ebbwork::dispatcher
