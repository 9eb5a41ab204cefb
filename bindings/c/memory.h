// The caller's memory, as spans.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "bindings/c/errors.h"

namespace ebbwork::bindings {

inline std::size_t checked_product(std::size_t count, std::size_t each) {
  if (each > 0 && count > std::numeric_limits<std::ptrdiff_t>::max() / each)
    refuse("{} times {} is too large for any memory", count, each);
  return count * each;
}

// The argument of that name, which has `count` items of `item_bytes` each.
template <class Void>
auto bytes_at(Void* address, std::string_view name, std::size_t count, std::size_t item_bytes,
              std::size_t alignment = 1) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  const std::size_t size = checked_product(count, item_bytes);
  if (size == 0) return std::span<Byte>();
  if (reinterpret_cast<std::uintptr_t>(address) % alignment != 0)
    refuse("the address of {} is not a multiple of {}", name, alignment);
  return std::span(&required(static_cast<Byte*>(address), name), size);
}

}  // namespace ebbwork::bindings
