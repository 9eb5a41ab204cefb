#include "src/base/hasher.h"

// With this, the library is only a header.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace ebbwork {

struct Hasher::Xxh3 : XXH3_state_t {};

Hasher::Hasher(Algorithm algorithm)
    : xxh3_(algorithm == Algorithm::kXxh3 ? new Xxh3() : nullptr,
            [](Xxh3* state) { delete state; }) {
  if (xxh3_) XXH3_64bits_reset(xxh3_.get());
}

Hasher& Hasher::add(ByteView bytes) {
  if (xxh3_) {
    XXH3_64bits_update(xxh3_.get(), bytes.data(), bytes.size());
  } else {
    fnv_.add(bytes);
  }
  return *this;
}

std::uint64_t Hasher::value() const {
  return xxh3_ ? XXH3_64bits_digest(xxh3_.get()) : fnv_.value();
}

}  // namespace ebbwork
