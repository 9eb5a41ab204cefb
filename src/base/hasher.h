#pragma once

#include <memory>

#include "src/base/bytes.h"

namespace ebbwork {

// Makes a 64-bit hash of bytes that come in pieces. It tells files apart and detects damage, but it
// is no defence against forgery.
class Hasher {
public:
  // kFnv gives the values of the class Hash, which release 0.1 stored in its files.
  enum class Algorithm : std::uint8_t { kXxh3, kFnv };

  explicit Hasher(Algorithm algorithm = Algorithm::kXxh3);

  Hasher& add(ByteView bytes);

  // The hash of all the bytes so far. More may be added afterwards.
  [[nodiscard]] std::uint64_t value() const;

private:
  struct Xxh3;

  std::unique_ptr<Xxh3, void (*)(Xxh3*)> xxh3_;  // null for kFnv
  Hash fnv_;
};

inline std::uint64_t hash_of(ByteView bytes, Hasher hasher = Hasher()) {
  return hasher.add(bytes).value();
}

}  // namespace ebbwork
