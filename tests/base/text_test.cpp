#include "src/base/text.h"

#include <gtest/gtest.h>

namespace ebbwork {
namespace {

using namespace std::literals;

TEST(Text, byte_order_marks_and_utf16_are_decoded) {
  EXPECT_EQ(decode_text(bytes_of("\xef\xbb\xbfx")), "x");
  EXPECT_EQ(decode_text(bytes_of("\xff\xfex\0\xe9\0\xac\x20\x3d\xd8\x2d\xdd"sv)), "xé€🔭");
  EXPECT_EQ(decode_text(bytes_of("\xfe\xff\0x\x20\xac"sv)), "x€");
}

TEST(Text, utf16_that_is_cut_inside_a_character_is_still_decoded) {
  EXPECT_EQ(decode_text(bytes_of("\xff\xfex\0\x3d\xd8\x2d"sv)), "x\ufffd");
}

TEST(Text, bytes_that_are_not_utf8_are_replaced) {
  EXPECT_EQ(valid_utf8("é\xffx\xe2\x82"), "é\ufffdx\ufffd");
}

TEST(Text, a_replacement_is_not_searched_again) {
  EXPECT_EQ(replace_all("\na\n", "\n", "\r\n"), "\r\na\r\n");
}

TEST(Text, every_kind_of_line_end_becomes_lf) {
  EXPECT_EQ(with_unix_line_ends("a\r\nb\rc\n\nd\r\n\r\n"), "a\nb\nc\n\nd\n\n");
}

TEST(Text, only_whole_finite_numbers_are_numbers) {
  EXPECT_EQ(parse_number(" +1.5E2\r\n"), 150);
  for (const char* text : {"", "1,5", "1 2", "nan", "inf", "1e999", "+-1", "0x10"}) {
    EXPECT_EQ(parse_number(text), std::nullopt) << text;
  }
}

TEST(Text, an_excerpt_is_one_short_harmless_line) {
  EXPECT_EQ(excerpt("a\n\x1b[2J"), "\"a??[2J\"");
  EXPECT_LT(excerpt(std::string(1000, 'x')).size(), 50);
  EXPECT_TRUE(excerpt(std::string(38, 'x') + "€").ends_with("x...\""));
}

}  // namespace
}  // namespace ebbwork
