#include "src/apps/linalg/elements.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "src/base/yield.h"
#include "src/platform/memory.h"

namespace ebbwork::linalg {
namespace {

// NumPy takes any byte but 0 for true, and a C++ bool may hold only 0 or 1.
struct Truth {
  std::uint8_t byte;
  explicit operator double() const { return byte != 0 ? 1 : 0; }
};

// Gives each number `spacing` doubles. It works from the end, so nothing unread is overwritten.
template <class Number>
void widen_numbers(std::span<std::byte> buffer, bool big_endian, std::size_t spacing) {
  if (std::is_same_v<Number, double> && !big_endian && spacing == 1) return;
  constexpr std::size_t kBetweenPauses = std::size_t{1} << 18;
  const std::span<double> doubles = array_of<double>(buffer);
  for (std::size_t i = doubles.size() / spacing; i-- > 0;) {
    std::array<std::byte, sizeof(Number)> stored{};
    std::memcpy(stored.data(), &buffer[i * sizeof(Number)], sizeof(Number));
    if (big_endian) std::ranges::reverse(stored);
    doubles[i * spacing] = static_cast<double>(std::bit_cast<Number>(stored));
    if (spacing > 1) doubles[i * spacing + 1] = 0;
    if (i % kBetweenPauses == 0) yield();
  }
}

struct TypeFacts {
  std::string_view code;
  std::string_view name;
  std::size_t bytes;
  void (*widen)(std::span<std::byte>, bool, std::size_t);
};

// These are in the order of Type.
constexpr auto kTypes = std::to_array<TypeFacts>({
    {"b1", "bool", 1, widen_numbers<Truth>},
    {"i1", "int8", 1, widen_numbers<std::int8_t>},
    {"i2", "int16", 2, widen_numbers<std::int16_t>},
    {"i4", "int32", 4, widen_numbers<std::int32_t>},
    {"i8", "int64", 8, widen_numbers<std::int64_t>},
    {"u1", "uint8", 1, widen_numbers<std::uint8_t>},
    {"u2", "uint16", 2, widen_numbers<std::uint16_t>},
    {"u4", "uint32", 4, widen_numbers<std::uint32_t>},
    {"u8", "uint64", 8, widen_numbers<std::uint64_t>},
    {"f4", "float32", 4, widen_numbers<float>},
    {"f8", "float64", 8, widen_numbers<double>},
    {"c8", "complex64", 8, widen_numbers<float>},
    {"c16", "complex128", 16, widen_numbers<double>},
});

const TypeFacts& facts_of(Type type) {
  return kTypes.at(static_cast<std::size_t>(type));
}

}  // namespace

std::optional<Type> type_with_code(std::string_view code) {
  const auto* const facts = std::ranges::find(kTypes, code, &TypeFacts::code);
  if (facts == kTypes.end()) return std::nullopt;
  return static_cast<Type>(facts - kTypes.begin());
}

std::string_view code_of(Type type) {
  return facts_of(type).code;
}

std::string_view describe(Type type) {
  return facts_of(type).name;
}

std::size_t bytes_in(Type type) {
  return facts_of(type).bytes;
}

void widen(Type type, bool big_endian, bool as_complex, std::span<std::byte> buffer) {
  facts_of(type).widen(buffer, big_endian, as_complex && !is_complex(type) ? 2 : 1);
}

void narrow(Bytes& numbers) {
  const std::span doubles = array_of<const double>(std::span(numbers));
  for (std::size_t i = 0; i < doubles.size(); ++i) {
    const auto rounded = static_cast<float>(doubles[i]);
    std::memcpy(&numbers[i * sizeof(float)], &rounded, sizeof(float));
  }
  numbers.resize(numbers.size() / 2);
}

}  // namespace ebbwork::linalg
