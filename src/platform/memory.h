#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "src/base/bytes.h"
#include "src/base/error.h"
#include "src/platform/fd.h"

namespace ebbwork {

class OutOfMemory : public TransientError {
public:
  using TransientError::TransientError;
};

// Whole pages, straight from the kernel and straight back to it. They start as zeros.
class Pages {
public:
  Pages() = default;

  // Private memory, on huge pages where it is large enough and the system has them.
  explicit Pages(std::size_t size);

  // A mapping of `file` that other processes can share.
  Pages(const Fd& file, std::size_t size, bool writable);

  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

private:
  struct Unmap {
    std::size_t size;
    void operator()(std::byte* address) const;
  };

  void map(std::size_t size, int protection, int flags, int fd);

  std::unique_ptr<std::byte, Unmap> mapping_;
  std::span<std::byte> bytes_;
};

// On huge pages, as far as they fit and the system has them.
Bytes many_zeros(std::size_t size);

// Memory that one process fills and any process can read, once it has been sent file().
class SharedMemory {
public:
  SharedMemory() = default;
  explicit SharedMemory(std::size_t size);

  static SharedMemory copy_of(ByteView bytes);

  // Maps, read-only, the memory of another process's SharedMemory.
  explicit SharedMemory(Fd file);

  // Only for the process that made it.
  [[nodiscard]] std::span<std::byte> writable() { return pages_.bytes(); }

  [[nodiscard]] ByteView bytes() const { return pages_.bytes(); }
  [[nodiscard]] const Fd& file() const { return file_; }

private:
  Fd file_;
  Pages pages_;
};

// Views suitably aligned bytes as an array of a trivial type.
template <class T, class Byte>
std::span<T> array_of(std::span<Byte> bytes) {
  return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
}

}  // namespace ebbwork
