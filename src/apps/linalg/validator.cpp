#include "src/apps/linalg/validator.h"

#include <algorithm>
#include <cmath>

#include "src/apps/linalg/stack.h"
#include "src/platform/memory.h"

namespace ebbwork::linalg {
namespace {

// This tolerance is a fraction of a matrix's largest element. It allows for condition numbers up to
// about 10^9.
constexpr double kAgreement = 1e-6;

// Returns the index of the first number that differs, if any. NaNs agree with NaNs.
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

std::optional<std::string> compare_entries(Type type, std::size_t columns,
                                           std::span<const double> ours,
                                           std::span<const double> theirs) {
  const std::optional<std::size_t> index = first_difference(ours, theirs);
  if (!index) return std::nullopt;
  if (type == Type::kUint8)
    return fmt::format("its status is {:g}, expected {:g}", theirs[0], ours[0]);
  const bool complex = is_complex(type);
  const std::size_t element = complex ? *index / 2 : *index;
  const char* const part = *index % 2 == 0 ? "the real part of " : "the imaginary part of ";
  return fmt::format("{}row {}, column {} is {:.9g}, expected {:.9g}", complex ? part : "",
                     element / columns, element % columns, theirs[*index], ours[*index]);
}

NpyHeader header_of_output(const sdk::Input& output) {
  NpyHeader header = read_npy_header({output});
  if (header.type == Type::kUint8 || header.type >= Type::kFloat32) return header;
  throw InputError(output.name,
                   fmt::format("its type is {}, which no result has", describe(header.type)));
}

// A file does not say which of its axes are the batch's, so an entry gets up to two of them.
std::size_t axes_of_one_entry(const NpyHeader& header) {
  const std::size_t axes = header.shape.size();
  if (header.type == Type::kUint8) return 0;
  return axes <= 1 ? axes : std::min<std::size_t>(axes - 1, 2);
}

// Writes an entry's index in the batch, such as "7" or "(2, 1)".
std::string describe_entry(std::size_t number, const Shape& batch) {
  if (batch.size() <= 1) return std::to_string(number);
  Shape index(batch.size());
  for (std::size_t axis = batch.size(); axis-- > 0; number /= batch[axis]) {
    index[axis] = number % batch[axis];
  }
  return describe(index);
}

}  // namespace

std::optional<std::string> compare_outputs(const sdk::Input& expected, const sdk::Input& actual) {
  constexpr std::size_t kPieceBytes = std::size_t{4} << 20;
  const NpyHeader ours = header_of_output(expected);
  const NpyHeader theirs = header_of_output(actual);
  if (ours.type != theirs.type || ours.shape != theirs.shape) {
    return fmt::format("it is {} of shape {}, expected {} of shape {}", describe(theirs.type),
                       describe(theirs.shape), describe(ours.type), describe(ours.shape));
  }
  if (std::ranges::count(ours.shape, 0) > 0) return std::nullopt;

  const std::size_t inner_axes = axes_of_one_entry(ours);
  const Shape batch = leading_axes(ours.shape, inner_axes);
  const Stack our_stack(ours, inner_axes, batch);
  const Stack their_stack(theirs, inner_axes, batch);
  const bool complex = is_complex(ours.type);
  const std::size_t doubles = our_stack.rows() * our_stack.columns() * (complex ? 2 : 1);
  const std::size_t most = std::max<std::size_t>(kPieceBytes / sizeof(double) / doubles, 1);
  Bytes our_piece;
  Bytes their_piece;
  for (std::size_t first = 0, end = product_of(batch).value_or(0); first < end; first += most) {
    const std::size_t count = std::min(most, end - first);
    our_stack.read(expected, first, count, floating_type(complex, false), our_piece);
    their_stack.read(actual, first, count, floating_type(complex, false), their_piece);
    for (std::size_t m = 0; m < count; ++m) {
      const auto entry_in = [&](ByteView piece) {
        return array_of<const double>(piece).subspan(m * doubles, doubles);
      };
      if (const auto how = compare_entries(ours.type, our_stack.columns(), entry_in(our_piece),
                                           entry_in(their_piece))) {
        return fmt::format("entry {}: {}", describe_entry(first + m, batch), *how);
      }
    }
  }
  return std::nullopt;
}

}  // namespace ebbwork::linalg
