#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "src/base/bytes.h"
#include "src/platform/fd.h"

namespace ebbwork::sdk {

// A file that an app reads. It has `bytes`, or for an app that reads in pieces, a `file`. Its
// functions work with either, from any thread.
struct Input {
  std::string name;  // the file to name in an InputError; for open(), its logical name
  Bytes bytes;
  std::shared_ptr<const Fd> file = nullptr;

  [[nodiscard]] std::uint64_t size() const;

  // Throws InputError if it ends before `piece` is full.
  void read(std::uint64_t offset, std::span<std::byte> piece) const;
};

}  // namespace ebbwork::sdk
