#include "src/platform/memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "src/base/error.h"
#include "src/platform/files.h"

namespace ebbwork {
namespace {

constexpr std::size_t kHugePage = std::size_t{2} << 20;

}  // namespace

Bytes many_zeros(std::size_t size) {
  Bytes bytes;
  bytes.reserve(size);
  void* start = bytes.data();
  if (std::size_t space = size; std::align(kHugePage, kHugePage, start, space) != nullptr) {
    madvise(start, space / kHugePage * kHugePage, MADV_HUGEPAGE);
  }
  bytes.resize(size);
  return bytes;
}

Pages::Pages(std::size_t size) {
  const bool huge = size >= kHugePage / 2;
  // A huge page needs an aligned address and all of its length. The slack is never touched.
  const std::size_t rounded = (size + kHugePage - 1) / kHugePage * kHugePage;
  map(huge ? rounded + kHugePage : size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  if (!huge) return;
  void* start = bytes_.data();
  std::size_t space = bytes_.size();
  std::align(kHugePage, rounded, start, space);
  madvise(start, rounded, MADV_HUGEPAGE);
  bytes_ = {static_cast<std::byte*>(start), size};
}

Pages::Pages(const Fd& file, std::size_t size, bool writable) {
  map(size, writable ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED, file.get());
}

void Pages::map(std::size_t size, int protection, int flags, int fd) {
  if (size == 0) return;
  void* address = mmap(nullptr, size, protection, flags, fd, 0);
  if (address == MAP_FAILED && errno == ENOMEM) {
    throw OutOfMemory(fmt::format("there is not enough memory for {} more bytes", size));
  }
  if (address == MAP_FAILED) throw_errno(fmt::format("cannot map {} bytes of memory", size));
  mapping_ = {static_cast<std::byte*>(address), Unmap{size}};
  bytes_ = {mapping_.get(), size};
}

void Pages::Unmap::operator()(std::byte* address) const {
  munmap(address, size);
}

SharedMemory::SharedMemory(std::size_t size)
    : file_(Fd::checked(memfd_create("ebbwork", MFD_CLOEXEC), "cannot create shared memory")) {
  resize(file_, "shared memory", size);
  pages_ = Pages(file_, size, true);
}

SharedMemory SharedMemory::copy_of(ByteView bytes) {
  SharedMemory memory(bytes.size());
  std::ranges::copy(bytes, memory.writable().begin());
  return memory;
}

SharedMemory::SharedMemory(Fd file)
    : file_(std::move(file)), pages_(file_, size_of(file_, "shared memory"), false) {}

}  // namespace ebbwork
