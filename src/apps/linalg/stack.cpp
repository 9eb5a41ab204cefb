#include "src/apps/linalg/stack.h"

#include <algorithm>

#include "src/base/yield.h"

namespace ebbwork::linalg {
namespace {

constexpr std::size_t kLongestRead = std::size_t{1} << 20;

// Copies small items from rising offsets of a file. Those that lie close together share a read.
class ScatteredReader {
public:
  ScatteredReader(const sdk::Input& input, std::size_t item_bytes)
      : input_(input), item_bytes_(item_bytes) {}

  // The item has been copied once the next flush() returns.
  void add(std::uint64_t offset, std::byte* to) {
    constexpr std::size_t kCheapGap = 4096;
    constexpr std::size_t kLongestSpan = kLongestRead / 16;
    if (!items_.empty() && (offset - items_.back().offset > item_bytes_ + kCheapGap ||
                            offset - items_.front().offset > kLongestSpan)) {
      flush();
    }
    items_.push_back({offset, to});
  }

  void flush() {
    if (items_.empty()) return;
    const std::uint64_t start = items_.front().offset;
    span_.resize(items_.back().offset - start + item_bytes_);
    input_.read(start, span_);
    for (const auto& [offset, to] : items_) std::copy_n(&span_[offset - start], item_bytes_, to);
    items_.clear();
    yield();
  }

private:
  struct Item {
    std::uint64_t offset;
    std::byte* to;
  };

  const sdk::Input& input_;
  std::size_t item_bytes_;
  std::vector<Item> items_;
  Bytes span_;
};

}  // namespace

Stack::Stack(const NpyHeader& header, std::size_t inner_axes, const Shape& batch)
    : type_(header.type),
      fortran_order_(header.fortran_order),
      big_endian_(header.big_endian),
      data_offset_(header.data_offset),
      axis_count_(header.shape.size() - inner_axes) {
  if (inner_axes > 0) rows_ = header.shape[axis_count_];
  if (inner_axes > 1) columns_ = header.shape.back();
  // The loop starts at the axis that varies fastest in the file.
  for (std::size_t turn = 0; turn < axis_count_; ++turn) {
    const std::size_t from_last = fortran_order_ ? axis_count_ - 1 - turn : turn;
    const std::size_t length = header.shape[axis_count_ - 1 - from_last];
    axes_.at(from_last) = {batch[batch.size() - 1 - from_last], length == 1 ? 0 : stored_count_};
    stored_count_ *= length;
  }
  repeats_ = product_of(batch) != stored_count_;
}

void Stack::read(const sdk::Input& input, std::size_t first, std::size_t count, Type wanted,
                 Bytes& to) const {
  const std::size_t matrix_bytes = rows_ * columns_ * bytes_in(type_);
  const bool is_ready = type_ == wanted && !big_endian_;
  const Type doubles = floating_type(is_complex(wanted), false);
  to.resize(count * rows_ * columns_ * bytes_in(is_ready ? wanted : doubles));
  const std::span<std::byte> stored = std::span(to).first(count * matrix_bytes);
  if (fortran_order_ || (repeats_ && count > 1)) {
    gather(input, first, count, stored);
  } else {
    const std::uint64_t start = data_offset_ + stored_index(first) * matrix_bytes;
    for (std::size_t done = 0; done < stored.size(); done += kLongestRead) {
      input.read(start + done, stored.subspan(done, std::min(kLongestRead, stored.size() - done)));
      yield();
    }
  }
  if (is_ready) return;
  widen(type_, big_endian_, is_complex(wanted), to);
  if (wanted != doubles) narrow(to);
}

std::size_t Stack::stored_index(std::size_t step) const {
  std::size_t index = 0;
  for (const auto& [length, stride] : std::span(axes_).first(axis_count_)) {
    index += step % length * stride;
    step /= length;
  }
  return index;
}

// In Fortran order, the file has a run for each element, with that element of every matrix. In C
// order it has one run, of whole matrices.
void Stack::gather(const sdk::Input& input, std::size_t first, std::size_t count,
                   std::span<std::byte> to) const {
  std::vector<std::pair<std::size_t, std::size_t>> wanted(count);  // stored index, place in `to`
  for (std::size_t i = 0; i < count; ++i) wanted[i] = {stored_index(first + i), i};
  if (!std::ranges::is_sorted(wanted)) std::ranges::sort(wanted);

  const std::size_t runs = fortran_order_ ? rows_ * columns_ : 1;
  const std::size_t item_bytes = (fortran_order_ ? 1 : rows_ * columns_) * bytes_in(type_);
  ScatteredReader reader(input, item_bytes);
  for (std::size_t run = 0; run < runs; ++run) {
    const std::size_t element = run % rows_ * columns_ + run / rows_;
    for (const auto& [index, place] : wanted) {
      reader.add(data_offset_ + (run * stored_count_ + index) * item_bytes,
                 &to[(place * runs + element) * item_bytes]);
    }
  }
  reader.flush();
}

}  // namespace ebbwork::linalg
