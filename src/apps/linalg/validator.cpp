#include "ebbwork/linalg/validator.h"

#include <algorithm>
#include <cmath>

#include "ebbwork/base/memory.h"
#include "ebbwork/linalg/stack.h"

namespace ebbwork::linalg {
namespace {

// Of a matrix's largest element. It allows for condition numbers up to about 10^9.
constexpr double kAgreement = 1e-6;

// The index of the first that differs, if any. NaNs agree with NaNs.
std::optional<std::size_t> first_difference(std::span<const double> expected,
                                            std::span<const double> actual) {
  double largest = 0;
  for (const double value : expected)
    largest = std::max(largest, std::isinf(value) ? 0 : std::abs(value));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    if (expected[i] == actual[i] || (std::isnan(expected[i]) && std::isnan(actual[i]))) continue;
    if (!(std::abs(expected[i] - actual[i]) <= kAgreement * largest)) return i;
  }
  return std::nullopt;
}

std::optional<std::string> compare_matrices(const Stack& stack, ByteView expected,
                                            ByteView actual) {
  if (stack.type == Type::kByte) {
    const auto [ours, theirs] = std::ranges::mismatch(expected, actual);
    if (ours == expected.end()) return std::nullopt;
    return fmt::format("its status is {}, expected {}", std::to_integer<int>(*theirs),
                       std::to_integer<int>(*ours));
  }
  const auto ours = array_of<const double>(expected);
  const auto theirs = array_of<const double>(actual);
  const std::optional<std::size_t> index = first_difference(ours, theirs);
  if (!index) return std::nullopt;
  const bool complex = stack.type == Type::kComplex;
  const std::size_t element = complex ? *index / 2 : *index;
  const char* const part = *index % 2 == 0 ? "the real part of " : "the imaginary part of ";
  return fmt::format("{}row {}, column {} is {:.9g}, expected {:.9g}", complex ? part : "",
                     element / stack.columns, element % stack.columns, theirs[*index],
                     ours[*index]);
}

}  // namespace

std::optional<std::string> compare_outputs(const sdk::Input& expected, const sdk::Input& actual) {
  constexpr std::size_t kPieceBytes = std::size_t{4} << 20;
  const NpyHeader ours = read_npy_header(expected);
  const NpyHeader theirs = read_npy_header(actual);
  if (ours.type != theirs.type || ours.shape != theirs.shape) {
    return fmt::format("it is {} of shape {}, expected {} of shape {}", describe(theirs.type),
                       describe(theirs.shape), describe(ours.type), describe(ours.shape));
  }
  if (ours.shape.size() > 3) {
    throw InputError(expected.name,
                     fmt::format("its shape is {}, which no result has", describe(ours.shape)));
  }
  if (std::ranges::count(ours.shape, 0) > 0) return std::nullopt;

  const bool stacked = ours.shape.size() > (ours.type == Type::kByte ? 0 : 1);
  const Stack stack = Stack::of(ours, stacked);
  const std::size_t each = stack.rows * stack.columns * bytes_in(stack.type);
  const std::size_t most = std::max<std::size_t>(kPieceBytes / each, 1);
  Bytes our_piece;
  Bytes their_piece;
  for (std::size_t first = 0; first < stack.count; first += most) {
    const std::size_t count = std::min(most, stack.count - first);
    stack.read(expected, first, count, false, our_piece);
    Stack::of(theirs, stacked).read(actual, first, count, false, their_piece);
    for (std::size_t m = 0; m < count; ++m) {
      if (const auto how = compare_matrices(stack, ByteView(our_piece).subspan(m * each, each),
                                            ByteView(their_piece).subspan(m * each, each))) {
        return fmt::format("entry {}: {}", first + m, *how);
      }
    }
  }
  return std::nullopt;
}

}  // namespace ebbwork::linalg
