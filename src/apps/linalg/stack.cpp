#include "ebbwork/linalg/stack.h"

#include <algorithm>

#include "ebbwork/base/give_way.h"
#include "ebbwork/base/memory.h"

namespace ebbwork::linalg {
namespace {

constexpr std::size_t kLongestRead = std::size_t{1} << 20;

void read_in_c_order(const Stack& stack, const sdk::Input& input, std::size_t first,
                     std::span<std::byte> to) {
  const std::uint64_t start =
      stack.data_offset + first * stack.rows * stack.columns * bytes_in(stack.type);
  for (std::size_t done = 0; done < to.size(); done += kLongestRead) {
    input.read(start + done, to.subspan(done, std::min(kLongestRead, to.size() - done)));
    give_way();
  }
}

// The file has a run for each element, with that element of every matrix. Where those are short,
// one read takes in many.
void read_in_fortran_order(const Stack& stack, const sdk::Input& input, std::size_t first,
                           std::size_t wanted, std::span<std::byte> to) {
  constexpr std::size_t kCheapGap = 4096;
  const std::size_t size = bytes_in(stack.type);
  const std::size_t elements = stack.rows * stack.columns;
  const std::size_t run = stack.count * size;
  const std::size_t together = run - wanted * size < kCheapGap ? kLongestRead / 16 / run + 1 : 1;
  Bytes runs;
  for (std::size_t element = 0; element < elements;) {
    const std::size_t taken = std::min(together, elements - element);
    runs.resize((taken - 1) * run + wanted * size);
    input.read(stack.data_offset + element * run + first * size, runs);
    for (std::size_t i = 0; i < taken; ++i, ++element) {
      const std::size_t place = element % stack.rows * stack.columns + element / stack.rows;
      for (std::size_t m = 0; m < wanted; ++m) {
        std::copy_n(&runs[i * run + m * size], size, &to[(m * elements + place) * size]);
      }
    }
    give_way();
  }
}

}  // namespace

Stack Stack::of(const NpyHeader& header, bool stacked) {
  std::vector<std::uint64_t> shape = header.shape;
  if (!stacked) shape.insert(shape.begin(), 1);
  shape.resize(3, 1);
  return {
      header.type, header.fortran_order, header.big_endian, header.data_offset, shape[0], shape[1],
      shape[2]};
}

void Stack::read(const sdk::Input& input, std::size_t first, std::size_t wanted, bool as_complex,
                 Bytes& to) const {
  const bool widening = as_complex && type == Type::kReal;
  const std::size_t bytes = wanted * rows * columns * bytes_in(type);
  to.resize(widening ? 2 * bytes : bytes);
  const std::span<std::byte> stored = std::span(to).first(bytes);
  if (fortran_order) {
    read_in_fortran_order(*this, input, first, wanted, stored);
  } else {
    read_in_c_order(*this, input, first, stored);
  }
  const std::span<std::uint64_t> words = array_of<std::uint64_t>(std::span(to));
  for (std::size_t i = 0; big_endian && i < bytes / 8; ++i) words[i] = __builtin_bswap64(words[i]);
  for (std::size_t i = widening ? bytes / 8 : 0; i-- > 0;) {
    words[2 * i] = words[i];
    words[2 * i + 1] = 0;
  }
}

}  // namespace ebbwork::linalg
