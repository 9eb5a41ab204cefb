#include "src/apps/linalg/npy.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "src/base/serial.h"
#include "src/base/text.h"

namespace ebbwork::linalg {
namespace {

// NumPy's own reader refuses a header of more than 10,000 bytes.
constexpr std::size_t kLongestHeader = std::size_t{1} << 20;

// Parses a Python dictionary such as {'descr': '<f8', 'fortran_order': False, 'shape': (9, 3, 3),
// }.
class DictionaryParser {
public:
  DictionaryParser(std::string file, std::string_view text, std::size_t offset)
      : file_(std::move(file)), rest_(text), end_(offset + text.size()) {}

  NpyHeader parse() {
    NpyHeader header;
    std::set<std::string_view> keys;
    expect("{");
    while (!take("}")) {
      const std::string_view key = quoted();
      keys.insert(key);
      expect(":");
      if (key == "descr") {
        parse_type(header);
      } else if (key == "fortran_order") {
        header.fortran_order = take("True");
        if (!header.fortran_order && !take("False")) complain("True or False");
      } else if (key == "shape") {
        header.shape = tuple();
      } else {
        throw InputError(file_, fmt::format("its header has the unknown key {}", excerpt(key)));
      }
      if (!take(",") && !rest_.starts_with('}')) complain("a comma or a brace");
    }
    if (keys.size() < 3) throw InputError(file_, "its header lacks descr, fortran_order or shape");
    return header;
  }

private:
  void parse_type(NpyHeader& header) {
    constexpr std::string_view kChecked =
        "expected bool, integers, float32, float64, complex64 or complex128; "
        "convert it with astype()";
    if (take("[")) throw InputError(file_, fmt::format("its elements are records, {}", kChecked));
    const std::string_view written = quoted();
    const std::optional<Type> type =
        type_with_code(written.substr(written.find_first_of("<>|=") == 0 ? 1 : 0));
    if (!type) {
      throw InputError(file_, fmt::format("its type is {}, {}", excerpt(written), kChecked));
    }
    header.type = *type;
    header.big_endian = written.starts_with('>');
  }

  Shape tuple() {
    Shape lengths;
    expect("(");
    while (!take(")")) {
      if (lengths.size() == kMostAxes) {
        throw InputError(file_, fmt::format("it has over {} axes", kMostAxes));
      }
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), lengths.emplace_back());
      if (error != std::errc()) complain("a length");
      rest_.remove_prefix(end - rest_.data());
      take("L");  // from Python 2
      if (!take(",") && !rest_.starts_with(')')) complain("a comma or a bracket");
    }
    return lengths;
  }

  std::string_view quoted() {
    const bool single = take("'");
    if (!single && !take("\"")) complain("a quotation mark");
    const std::size_t length = rest_.find(single ? '\'' : '"');
    if (length == std::string_view::npos) complain("a string with an end");
    return std::exchange(rest_, rest_.substr(length + 1)).substr(0, length);
  }

  bool take(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  void expect(std::string_view word) {
    if (!take(word)) complain(fmt::format("\"{}\"", word));
  }

  [[noreturn]] void complain(std::string_view expected) const {
    throw InputError(file_, fmt::format("its header is damaged at byte {}: expected {}",
                                        end_ - rest_.size() + 1, expected));
  }

  std::string file_;
  std::string_view rest_;
  std::size_t end_;
};

void check_length(const std::string& file, const NpyHeader& header, std::uint64_t present) {
  const std::string what =
      fmt::format("{} of shape {}", describe(header.type), describe(header.shape));
  const std::optional<std::uint64_t> needed = product_of(header.shape, bytes_in(header.type));
  if (!needed) throw InputError(file, fmt::format("no file could hold {}", what));
  if (present == *needed) return;
  throw InputError(
      file, fmt::format("it is {}: {} takes {} bytes after the header, and it has {}",
                        present < *needed ? "cut short" : "too long", what, *needed, present));
}

}  // namespace

NpyHeader read_npy_header(const NpyFile& file) {
  const std::string& name = file.input.name;
  std::uint64_t taken = 0;
  const auto take = [&](std::uint64_t count) {
    if (taken + count > file.size) {
      throw InputError(name, fmt::format("it is cut short: it has {} bytes, and needs at least {}",
                                         file.size, taken + count));
    }
    Bytes bytes(count);
    file.input.read(file.offset + std::exchange(taken, taken + count), bytes);
    return bytes;
  };
  if (file.size == 0) throw InputError(name, "it is empty");
  if (!kNpyMagic.starts_with(text_of(take(std::min<std::uint64_t>(file.size, kNpyMagic.size()))))) {
    throw InputError(name, "this is not a NumPy .npy file");
  }

  const auto major = decode<std::uint8_t>(take(1));
  const auto minor = decode<std::uint8_t>(take(1));
  if (major < 1 || major > 3) {
    throw InputError(name,
                     fmt::format("its format is version {}.{}, expected 1 to 3", major, minor));
  }
  const std::uint32_t length =
      major == 1 ? decode<std::uint16_t>(take(2)) : decode<std::uint32_t>(take(4));
  if (length > kLongestHeader) {
    throw InputError(name, fmt::format("its header is {} bytes long, which is over 1 MiB", length));
  }

  const Bytes text = take(length);
  NpyHeader header = DictionaryParser(name, text_of(text), taken - length).parse();
  header.data_offset = file.offset + taken;
  check_length(name, header, file.size - taken);
  return header;
}

Bytes make_npy_header(Type type, const Shape& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kBeforeText = kNpyMagic.size() + 4;
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                 bytes_in(type) == 1 ? '|' : '<', code_of(type), describe(shape));
  text.append(kAlignment - 1 - (kBeforeText + text.size()) % kAlignment, ' ').push_back('\n');
  const Bytes numbers =
      encode(std::uint8_t{1}, std::uint8_t{0}, static_cast<std::uint16_t>(text.size()));
  text.insert(0, text_of(numbers)).insert(0, kNpyMagic);
  return {bytes_of(text).begin(), bytes_of(text).end()};
}

}  // namespace ebbwork::linalg
