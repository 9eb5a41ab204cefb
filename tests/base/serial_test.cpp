#include "src/base/serial.h"
#include "src/base/hasher.h"

#include <gtest/gtest.h>

namespace ebbwork {
namespace {

struct Sample {
  std::uint16_t number = 0;
  std::string text;
  std::optional<float> maybe;
  std::vector<std::variant<bool, std::int8_t>> list;

  bool operator==(const Sample&) const = default;
  static auto fields(auto& self) { return std::tie(self.number, self.text, self.maybe, self.list); }
};

Sample sample() {
  return {0x0102, "hi", 1.0F, {true, std::int8_t{-1}}};
}

TEST(Serial, the_encoding_is_the_documented_one) {
  using namespace std::literals;
  EXPECT_EQ(text_of(encode(sample())),
            "\2\1"
            "\2\0\0\0\0\0\0\0hi"
            "\1\0\0\x80\x3f"
            "\2\0\0\0\0\0\0\0\0\1\1\xff"sv);
  EXPECT_EQ(decode<Sample>(encode(sample())), sample());
}

TEST(Serial, bytes_that_are_cut_short_or_run_on_are_refused) {
  Bytes bytes = encode(sample());
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THROW(decode<Sample>(ByteView(bytes).first(size)), Error) << size;
  }
  bytes.emplace_back();
  EXPECT_THROW(decode<Sample>(bytes), Error);
}

TEST(Serial, impossible_counts_and_selectors_are_refused) {
  using Either = std::variant<bool, char>;
  EXPECT_THROW(decode<std::string>(encode(std::uint64_t{1} << 60)), Error);
  EXPECT_THROW(decode<Either>(encode(std::uint8_t{2}, true)), Error);
  EXPECT_THROW(decode<bool>(encode(std::uint8_t{2})), Error);
}

TEST(Hasher, is_xxh3_or_fnv_and_takes_its_bytes_in_any_pieces) {
  EXPECT_EQ(hash_of(ByteView()), 0x2D06800538D394C2);
  EXPECT_EQ(Hasher().add(bytes_of("foo")).add(bytes_of("bar")).value(),
            hash_of(bytes_of("foobar")));
  EXPECT_EQ(hash_of(bytes_of("foobar"), Hasher(Hasher::Algorithm::kFnv)), 0x85944171f73967e8);
}

TEST(Hash, is_fnv_1a_and_can_be_continued) {
  EXPECT_EQ(Hash().add(bytes_of("foobar")).value(), 0x85944171f73967e8);
  EXPECT_EQ(Hash(Hash().add(bytes_of("foo")).value()).add(bytes_of("bar")).value(),
            0x85944171f73967e8);
}

}  // namespace
}  // namespace ebbwork
