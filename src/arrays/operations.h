// The work behind arrays.h, with the types hidden. Each goes to the device that suits it.
#pragma once

#include "kernels/common/element.h"
#include "src/arrays/storage.h"

namespace ebbwork::arrays::detail {

using kernels::Element;

// An operation with a user's operator. For a sort or a scan, `in` and `out` are the same memory.
struct Custom {
  kernels::OperatorText text;
  void (*on_cpu)(ByteView in, std::span<std::byte> out);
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
