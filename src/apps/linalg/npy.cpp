#include "ebbwork/linalg/npy.h"

#include <fmt/format.h>
#include <algorithm>

#include <array>
#include <charconv>
#include <set>

#include "ebbwork/base/serial.h"
#include "ebbwork/base/text.h"

namespace ebbwork::linalg {
namespace {

constexpr std::string_view kMagic = "\x93NUMPY";

// NumPy's own reader stops at 10,000.
constexpr std::size_t kLongestHeader = std::size_t{1} << 20;

struct TypeFacts {
  std::string_view code;
  std::string_view name;
  std::size_t bytes;
};

// In the order of Type.
constexpr auto kTypes =
    std::to_array<TypeFacts>({{"u1", "uint8", 1}, {"f8", "float64", 8}, {"c16", "complex128", 16}});

// Of a Python dictionary such as {'descr': '<f8', 'fortran_order': False, 'shape': (9, 3, 3), }.
class DictionaryParser {
public:
  DictionaryParser(std::string file, std::string_view text, std::size_t offset)
      : file_(std::move(file)), rest_(text), end_(offset + text.size()) {}

  NpyHeader parse() {
    NpyHeader header;
    header.data_offset = end_;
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
    constexpr std::string_view kAdvice = "expected float64 or complex128; convert it with astype()";
    if (take("[")) throw InputError(file_, fmt::format("its elements are records, {}", kAdvice));
    const std::string_view written = quoted();
    const std::string_view code = written.substr(written.find_first_of("<>|=") == 0 ? 1 : 0);
    const auto* const facts = std::ranges::find(kTypes, code, &TypeFacts::code);
    if (facts == kTypes.end()) {
      throw InputError(file_, fmt::format("its type is {}, {}", excerpt(written), kAdvice));
    }
    header.type = static_cast<Type>(facts - kTypes.begin());
    header.big_endian = written.starts_with('>') && facts->bytes > 1;
  }

  std::vector<std::uint64_t> tuple() {
    std::vector<std::uint64_t> lengths;
    expect("(");
    while (!take(")")) {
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

void check_length(const sdk::Input& input, const NpyHeader& header) {
  const std::uint64_t present = input.size() - header.data_offset;
  const std::string what =
      fmt::format("{} of shape {}", describe(header.type), describe(header.shape));
  std::uint64_t needed = bytes_in(header.type);
  for (const std::uint64_t length : header.shape) {
    if (__builtin_mul_overflow(needed, length, &needed)) {
      throw InputError(input.name, fmt::format("no file could hold {}", what));
    }
  }
  if (present == needed) return;
  throw InputError(input.name,
                   fmt::format("it is {}: {} takes {} bytes after the header, and it has {}",
                               present < needed ? "cut short" : "too long", what, needed, present));
}

}  // namespace

std::size_t bytes_in(Type type) {
  return kTypes.at(static_cast<std::size_t>(type)).bytes;
}

std::string_view describe(Type type) {
  return kTypes.at(static_cast<std::size_t>(type)).name;
}

std::string describe(const std::vector<std::uint64_t>& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

NpyHeader read_npy_header(const sdk::Input& input) {
  Bytes start(std::min<std::uint64_t>(input.size(), kMagic.size()));
  input.read(0, start);
  if (start.empty()) throw InputError(input.name, "it is empty");
  if (text_of(start).starts_with("PK")) {
    throw InputError(input.name,
                     "this is an archive, as from savez(); write one array with save()");
  }
  if (!kMagic.starts_with(text_of(start)))
    throw InputError(input.name, "this is not a NumPy .npy file");

  std::array<std::uint8_t, 2> version{};
  input.read(kMagic.size(), std::as_writable_bytes(std::span(version)));
  if (version[0] < 1 || version[0] > 3) {
    throw InputError(input.name, fmt::format("its format is version {}.{}, expected 1 to 3",
                                             version[0], version[1]));
  }
  std::uint32_t length = 0;
  const auto length_bytes =
      std::as_writable_bytes(std::span(&length, 1)).first(version[0] == 1 ? 2 : 4);
  input.read(kMagic.size() + version.size(), length_bytes);
  if (length > kLongestHeader) {
    throw InputError(input.name,
                     fmt::format("its header is {} bytes long, which is over 1 MiB", length));
  }

  const std::size_t offset = kMagic.size() + version.size() + length_bytes.size();
  Bytes text(length);
  input.read(offset, text);
  NpyHeader header = DictionaryParser(input.name, text_of(text), offset).parse();
  check_length(input, header);
  return header;
}

Bytes make_npy_header(Type type, const std::vector<std::uint64_t>& shape) {
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kBeforeText = kMagic.size() + 4;
  std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                 type == Type::kByte ? '|' : '<',
                                 kTypes.at(static_cast<std::size_t>(type)).code, describe(shape));
  text.append(kAlignment - 1 - (kBeforeText + text.size()) % kAlignment, ' ').push_back('\n');
  const Bytes numbers =
      encode(std::uint8_t{1}, std::uint8_t{0}, static_cast<std::uint16_t>(text.size()));
  text.insert(0, text_of(numbers)).insert(0, kMagic);
  return {bytes_of(text).begin(), bytes_of(text).end()};
}

}  // namespace ebbwork::linalg
