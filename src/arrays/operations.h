// The work behind arrays.h, with the types hidden. Each goes to the device that suits it.
#pragma once

#include <functional>
#include <utility>

#include "kernels/common/element.h"
#include "src/arrays/storage.h"

namespace ebbwork::arrays::detail {

using kernels::Element;

// An operation with a user's operator. For a sort or a scan, `in` and `out` are the same memory.
struct Custom {
  kernels::OperatorText text;
  std::function<void(ByteView in, std::span<std::byte> out)> on_cpu;
};

// The shape of a matrix or a batch. One that has been moved from has no values, so no shape either.
template <class Sizes>
struct ResetOnMove : Sizes {
  ResetOnMove(Sizes sizes = {})
      : Sizes(sizes) {}  // NOLINT(*-explicit-*): it stands in for its base
  ResetOnMove(const ResetOnMove&) = default;
  ResetOnMove(ResetOnMove&& other) noexcept : Sizes(std::exchange<Sizes>(other, {})) {}
  ResetOnMove& operator=(ResetOnMove other) noexcept {
    Sizes::operator=(other);
    return *this;
  }
};

struct Shape {
  std::size_t rows = 0;
  std::size_t columns = 0;

  // Throws Error if no memory could hold them.
  [[nodiscard]] std::size_t bytes(Element element) const;
};

// With null, these sort in rising order, or add.
void sort(Storage& values, Element element, const Custom* custom);
void scan(Storage& values, Element element, const Custom* custom);
Storage reduce(const Storage& values, Element element, const Custom* custom);

Storage multiply(const Storage& a, Shape a_shape, const Storage& b, Shape b_shape, Element element);

}  // namespace ebbwork::arrays::detail
