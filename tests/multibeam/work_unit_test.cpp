#include "src/apps/multibeam/unit/work_unit.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/unit/generator.h"
#include "src/base/error.h"
#include "src/base/text.h"
#include "tests/support/scratch.h"

namespace ebbwork::multibeam {
namespace {

using test::replaced;
using test::with_field;

const std::string& unit_text() {
  static const std::string text = generate_unit({.samples = 1 << 17}).text;
  return text;
}

WorkUnit parse(std::string_view text) {
  return parse_work_unit("x.wu", bytes_of(text));
}

std::string complaint(std::string_view text) {
  return test::error_of([text] { prepare_analysis(parse(text)); });
}

std::vector<float> unpacked(std::string_view bytes, int bits) {
  const std::size_t count = bytes.size() * 8 / bits;
  std::vector<float> re(count);
  std::vector<float> im(count);
  unpack_samples(bytes_of(bytes), bits, {re, im});
  std::vector<float> parts;
  for (std::size_t n = 0; n < count; ++n) parts.insert(parts.end(), {re[n], im[n]});
  return parts;
}

TEST(Samples, of_every_size_come_from_swapped_bytes_low_end_first) {
  constexpr float kHigh = 3.335875F;
  using Parts = std::vector<float>;
  EXPECT_EQ(unpacked("\xe0\x03", 2),
            (Parts{1, 1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 1, -1, 1, 1}));
  EXPECT_EQ(unpacked("\x56\xea", 4), (Parts{1, 1, kHigh, 1, -1, 1, -1, -1}));
  EXPECT_EQ(unpacked("\x0f\x87", 8), (Parts{0.5, -0.5, -7.5, 7.5}));
  EXPECT_EQ(unpacked("\x05\xfe", 16), (Parts{-2, 5}));
}

TEST(WorkUnit, both_encodings_carry_the_same_samples) {
  for (const int bits : {2, 4, 8, 16}) {
    Recipe recipe{.samples = 1 << 17, .bits_per_sample = bits};
    const Bytes text_samples = parse(generate_unit(recipe).text).samples;
    recipe.encoding = Encoding::kBinary;
    EXPECT_EQ(text_samples.size(), recipe.samples * bits / 8);
    EXPECT_TRUE(parse(generate_unit(recipe).text).samples == text_samples) << bits;
  }
}

TEST(WorkUnit, up_to_three_missing_bytes_are_padded_as_stock_does) {
  const std::string head = unit_text().substr(0, unit_text().find("<data "));
  const auto with_bytes = [&head](std::size_t count) {
    return head + encode_payload(Bytes(count), Encoding::kSetiathome);
  };
  const Bytes samples = parse(with_bytes(65535)).samples;
  EXPECT_EQ(text_of(samples).substr(65534), std::string_view("\0\xdc", 2));
  EXPECT_EQ(complaint(with_bytes(65532)),
            "x.wu:72: there are only 65532 bytes of samples, and the header calls for 65536");
}

TEST(WorkUnit, is_read_the_same_however_an_editor_saved_it) {
  const WorkUnit original = parse(unit_text());
  std::string crlf;
  std::string utf16 = "\xff\xfe";
  for (const char c : unit_text()) {
    crlf += c == '\n' ? "\r\n" : std::string(1, c);
    utf16 += {c, '\0'};
  }
  for (const std::string& text : {crlf, utf16, "\xef\xbb\xbf\n\n" + unit_text() + "\n\n"}) {
    EXPECT_EQ(parse(text).header.text, original.header.text);
    EXPECT_TRUE(parse(text).samples == original.samples);
  }
  std::string upper = unit_text();
  std::ranges::transform(upper, upper.begin(), [](char c) { return std::toupper(c); });
  EXPECT_EQ(parse(upper).header.settings.spike_thresh, 28);
  EXPECT_TRUE(parse(upper).samples == original.samples);
}

TEST(WorkUnit, fields_are_read_from_their_own_element_and_default_to_zero) {
  std::string text = replaced(unit_text(), "<receiver_cfg>",
                              "<recorder_cfg><sample_rate>5</sample_rate></recorder_cfg> # remark\n"
                              "<receiver_cfg><beam_width_x>9</beam_width_x>");
  text = replaced(text, "<gauss_null_chi_sq_thresh>2.6</gauss_null_chi_sq_thresh>", "");
  text = replaced(text, "<wu_bits_per_sample>4</wu_bits_per_sample>", "");
  const Header header = parse(text).header;
  EXPECT_EQ(header.settings.sample_rate_hz, 9765.625);
  EXPECT_EQ(header.settings.beam_width_deg, 0.05);
  EXPECT_EQ(header.settings.gauss_null_chi_sq_thresh, 1.890F);
  EXPECT_EQ(header.bits_per_sample, 2);
}

TEST(WorkUnit, a_diagnostic_is_named_with_its_line) {
  const std::string& unit = unit_text();
  const std::size_t payload = unit.find('\n', unit.find("<data ")) + 1;
  const std::vector<std::pair<std::string, std::string>> cases = {
      {with_field(unit, "spike_thresh", "2,5"),
       "x.wu:25: <spike_thresh> is \"2,5\", expected a number"},
      {with_field(unit, "nsamples", "0"), "x.wu:9: <nsamples> is \"0\", expected 16 to 16777216"},
      {with_field(unit, "nsamples", "1000"),
       "x.wu:9: <nsamples> is \"1000\", expected a power of two"},
      {replaced(unit, "<triplet_thresh>11</triplet_thresh>", ""),
       "x.wu:24: <triplet_thresh> is missing, expected 1 to 1000000"},
      {with_field(unit, "data_type", "ascii"),
       "x.wu:20: <data_type> is \"ascii\", expected encoded or sun_binary"},
      {replaced(unit, "x-setiathome", "base64"),
       "x.wu:72: the encoding \"base64\" is not supported; x-setiathome and binary are"},
      {unit.substr(0, 500), "x.wu:3: <workunit_header> is never closed: the file is cut short"},
      {unit.substr(0, 9000), "x.wu:72: <data> is never closed: the file is cut short"},
      {std::string(unit).replace(payload + 70, 1, "~"),
       "x.wu:74: the samples hold the byte 0x7e, which x-setiathome lacks"},
      {std::string(unit).erase(payload + 70, 1),
       "x.wu:74: this line of samples has 63 characters, expected 64; spaces are data, so none may "
       "be added or trimmed"},
      {with_field(unit, "chirp_resolution", "0.00001"),
       "x.wu: <chirp_limit> and <chirp_resolution> call for more than 1600000 passes over the "
       "samples"},
      {with_field(unit, "pot_overlap_factor", "1"),
       "x.wu: <pot_overlap_factor> is so large that the windows of a search never advance"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(complaint(text), expected);
}

TEST(WorkUnit, real_samples_match_the_published_values_after_smoothing) {
  EBBWORK_SKIP_WITHOUT_SHARED_DATA();
  for (const auto& [name, re, im] : {std::tuple("PG0395", 0.00551281, 0.00552527),
                                     std::tuple("16dc18ab", 0.00299550, 0.00306579),
                                     std::tuple("reference", 0.00551931, -0.00552364)}) {
    const Bytes file = read_file(test::shared_multibeam() / fmt::format("units/{}.wu", name));
    const SharedMemory memory = prepare_analysis(parse_work_unit(name, file));
    EXPECT_NEAR(Analysis(memory.bytes()).samples().re[0], re, 1e-8) << name;
    EXPECT_NEAR(Analysis(memory.bytes()).samples().im[0], im, 1e-8) << name;
  }
}

}  // namespace
}  // namespace ebbwork::multibeam
