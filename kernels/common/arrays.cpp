#include "kernels/common/arrays.h"

#include <array>

namespace ebbwork::kernels {

std::string_view name_of(Element element) {
  constexpr auto kNames =
      std::to_array<std::string_view>({"int", "uint", "long", "ulong", "float", "double"});
  return kNames.at(static_cast<std::size_t>(element));
}

std::size_t typical_size(std::size_t size) {
  if (size < 1U << 14) return 1U << 12;
  return size < 1U << 18 ? 1U << 16 : 1U << 20;
}

std::span<const std::size_t> awkward_sizes() {
  static constexpr auto kSizes = std::to_array<std::size_t>({1, 2, 13, 64, 449, 4099, 16384});
  return kSizes;
}

Bytes benchmark_numbers(Element element, std::size_t count) {
  return with_type(element, [count](auto zero) {
    const auto values = whole_numbers<decltype(zero)>(count, 1U << 30);
    const ByteView bytes = std::as_bytes(std::span(values));
    return Bytes(bytes.begin(), bytes.end());
  });
}

}  // namespace ebbwork::kernels
