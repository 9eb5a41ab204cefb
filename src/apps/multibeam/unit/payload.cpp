#include "src/apps/multibeam/unit/payload.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "src/base/error.h"
#include "src/base/text.h"

namespace ebbwork::multibeam {
namespace {

// "x-setiathome" stores six bits in each character, least significant first.
constexpr char kFirstDigit = 0x20;
constexpr char kLastDigit = 0x5f;
constexpr std::size_t kLineWidth = 64;

// Most real units lack their last byte or two. SETI@home reads on into the closing tag, and these
// are what its first characters, "</da", decode to.
constexpr std::array kPadding = {std::byte{0xdc}, std::byte{0x43}, std::byte{0x04}};

// Spaces are data, so an editor that trims or adds them shifts every later sample. All lines but
// the last are equally long, which shows such damage.
void check_line_widths(const Element& data) {
  const std::string_view text = data.text();
  std::size_t width = 0;
  for (std::size_t start = text.find_first_not_of("\r\n"); start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::size_t next = text.find_first_not_of("\r\n", end);
    if (width == 0) width = (end - start) % 4 == 0 ? end - start : kLineWidth;
    if (next < text.size() && end - start != width) {
      data.fail_at(start, fmt::format("this line of samples has {} characters, expected {}; spaces "
                                      "are data, so none may be added or trimmed",
                                      end - start, width));
    }
    start = next;
  }
}

Bytes decode_setiathome(const Element& data) {
  const std::string_view text = data.text();
  Bytes bytes;
  unsigned pending = 0;
  int pending_bits = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n' || c == '\r') continue;
    if (c < kFirstDigit || c > kLastDigit) {
      data.fail_at(i, fmt::format("the samples hold the byte 0x{:02x}, which x-setiathome lacks",
                                  static_cast<unsigned char>(c)));
    }
    pending |= static_cast<unsigned>(c - kFirstDigit) << pending_bits;
    pending_bits += 6;
    if (pending_bits >= 8) {
      bytes.push_back(static_cast<std::byte>(pending & 0xff));
      pending >>= 8;
      pending_bits -= 8;
    }
  }
  check_line_widths(data);
  return bytes;
}

Bytes decode_binary(const Element& data) {
  const ByteView stored = bytes_of(data.text());
  const double length = parse_number(data.attribute("length")).value_or(-1);
  if (length < 0) data.fail("binary samples need a length attribute");
  // One line end may follow. More means that the bytes were changed, as a transfer as text does.
  const double extra = static_cast<double>(stored.size()) - length;
  if (extra < 0 || extra > 2) {
    data.fail(fmt::format("there are {} bytes of samples, but their length attribute says {}",
                          stored.size(), length));
  }
  const ByteView bytes = stored.first(static_cast<std::size_t>(length));
  return {bytes.begin(), bytes.end()};
}

std::string encode_setiathome(ByteView bytes) {
  std::string text;
  for (std::size_t i = 0; i < bytes.size(); i += 3) {
    if (i % (kLineWidth / 4 * 3) == 0) text += '\n';
    unsigned group = 0;
    for (std::size_t j = i; j < std::min(i + 3, bytes.size()); ++j) {
      group |= std::to_integer<unsigned>(bytes[j]) << (8 * (j - i));
    }
    for (int digit = 0; digit < 4; ++digit) {
      text += static_cast<char>(kFirstDigit + ((group >> (6 * digit)) & 63));
    }
  }
  return text + '\n';
}

// Where one part of a sample lies. Bytes are swapped in pairs. Within a byte, samples go up from
// the least significant end, each with its imaginary part first. At 16 bits the real byte is first.
struct PartPlace {
  std::size_t byte;
  std::size_t shift;
};

PartPlace place_of(std::size_t sample, bool real, int bits_per_sample) {
  const bool second = bits_per_sample == 16 ? !real : real;
  const std::size_t bit = (2 * sample + (second ? 1 : 0)) * (bits_per_sample / 2);
  return {(bit / 8) ^ 1, bit % 8};
}

float level_of(unsigned code, int bits_per_sample) {
  constexpr std::array kTwoBitLevels = {-3.335875F, -1.0F, 1.0F, 3.335875F};
  switch (bits_per_sample) {
    case 2:
      return code == 0 ? -1 : 1;
    case 4:
      return kTwoBitLevels[code];
    case 8:
      return static_cast<float>(code) - 7.5F;
    default:
      return static_cast<std::int8_t>(code);
  }
}

// The step sizes are near those that lose least of a Gaussian signal.
unsigned code_of(double value, int bits_per_sample) {
  const auto step_of = [value](double step, double half_range) {
    return static_cast<int>(std::clamp(std::floor(value / step), -half_range, half_range - 1));
  };
  switch (bits_per_sample) {
    case 2:
      return value < 0 ? 0 : 1;
    case 4:
      return step_of(0.98, 2) + 2;
    case 8:
      return step_of(0.335, 8) + 8;
    default:
      return static_cast<int>(std::clamp(std::floor(value * 32 + 0.5), -128.0, 127.0)) & 0xff;
  }
}

}  // namespace

Bytes decode_payload(const Element& data, std::size_t size) {
  const std::string encoding = data.attribute("encoding");
  if (encoding != "x-setiathome" && encoding != "binary") {
    data.fail(fmt::format("the encoding {} is not supported; x-setiathome and binary are",
                          excerpt(encoding)));
  }
  Bytes bytes = encoding == "binary" ? decode_binary(data) : decode_setiathome(data);
  if (bytes.size() + kPadding.size() < size) {
    data.fail(fmt::format("there are only {} bytes of samples, and the header calls for {}",
                          bytes.size(), size));
  }
  for (const std::byte byte : kPadding) bytes.push_back(byte);
  bytes.resize(size);
  return bytes;
}

std::string encode_payload(ByteView bytes, Encoding encoding) {
  const bool binary = encoding == Encoding::kBinary;
  const std::string text = binary ? std::string(text_of(bytes)) : encode_setiathome(bytes);
  return fmt::format("<data length={} encoding=\"{}\">{}</data>", text.size(),
                     binary ? "binary" : "x-setiathome", text);
}

void unpack_samples(ByteView bytes, int bits_per_sample, kernels::Samples samples) {
  const unsigned mask = (1U << (bits_per_sample / 2)) - 1;
  const auto part = [&](std::size_t sample, bool real) {
    const auto [byte, shift] = place_of(sample, real, bits_per_sample);
    return level_of((std::to_integer<unsigned>(bytes[byte]) >> shift) & mask, bits_per_sample);
  };
  for (std::size_t n = 0; n < samples.size(); ++n) {
    samples.re[n] = part(n, true);
    samples.im[n] = part(n, false);
  }
}

Bytes pack_samples(std::span<const kernels::Complex> samples, int bits_per_sample) {
  Bytes bytes(samples.size() * bits_per_sample / 8);
  for (std::size_t n = 0; n < samples.size(); ++n) {
    for (const bool real : {true, false}) {
      const auto [byte, shift] = place_of(n, real, bits_per_sample);
      const unsigned code = code_of(real ? samples[n].re : samples[n].im, bits_per_sample);
      bytes[byte] |= static_cast<std::byte>(code << shift);
    }
  }
  return bytes;
}

}  // namespace ebbwork::multibeam
