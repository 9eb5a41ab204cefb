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

// Everything that is needed to resume a job, apart from its inputs and its outputs so far.
struct Checkpoint {
  std::uint64_t input_hash = 0;  // of the app's name, the options and the inputs
  sdk::Step next_step = 0;
  std::vector<OutputMark> outputs;
  Bytes job_state;

  // The algorithm of all its hashes. It is not stored, as it follows from the file's format.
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
