#include "src/ipc/channel.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

#include "tests/support/scratch.h"

namespace ebbwork::ipc {
namespace {

struct Letter {
  std::string text;
  SharedFile file = nullptr;

  static auto fields(auto& self) { return std::tie(self.text, self.file); }
};

class ChannelTest : public testing::Test {
protected:
  ChannelTest() : ChannelTest(socket_pair()) {}
  explicit ChannelTest(std::pair<Fd, Fd> ends)
      : near(std::move(ends.first)), far(std::move(ends.second)) {}

  Letter next() { return far.receive().value_or(Letter()); }

  Channel<Letter> near;
  Channel<Letter> far;
};

TEST_F(ChannelTest, files_arrive_with_their_own_message) {
  const test::Scratch folder;
  write_atomically(folder / "file", bytes_of("contents"));
  near.send({"first"});
  near.send({"second", std::make_shared<Fd>(open_input(folder / "file"))});
  EXPECT_EQ(next().file, nullptr);
  const Letter second = next();
  EXPECT_EQ(second.text, "second");
  ASSERT_NE(second.file, nullptr);
  EXPECT_EQ(text_of(read_all(*second.file, "file")), "contents");
}

TEST_F(ChannelTest, a_lock_lasts_while_the_peer_has_the_file) {
  const test::Scratch folder;
  Letter letter{"", std::make_shared<Fd>(open_or_create(folder / "lock"))};
  lock(*letter.file);
  near.send(std::exchange(letter, {}));
  letter = next();
  EXPECT_FALSE(try_lock(open_or_create(folder / "lock")));
  letter = {};
  EXPECT_TRUE(try_lock(open_or_create(folder / "lock")));
}

TEST_F(ChannelTest, posting_to_a_peer_that_does_not_read_never_blocks) {
  const std::string large(std::size_t{4} << 20, 'x');
  near.post({large});
  EXPECT_TRUE(near.backed_up());
  std::optional<Letter> letter;
  for (; !letter; letter = far.receive()) near.flush();
  EXPECT_EQ(letter->text, large);
}

TEST_F(ChannelTest, last_words_are_heard_before_the_end) {
  near.send({"goodbye"});
  near = Channel<Letter>();
  far.send({"to nobody"});
  EXPECT_EQ(next().text, "goodbye");
  EXPECT_FALSE(far.receive(kNever));
  EXPECT_TRUE(far.closed());
}

TEST_F(ChannelTest, another_protocol_version_is_refused_by_number) {
  const std::array<std::uint16_t, 4> header = {99, 0, 0, 0};
  ASSERT_EQ(write(near.socket().get(), header.data(), sizeof header), sizeof header);
  EXPECT_EQ(test::error_of([this] { far.receive(); }),
            fmt::format("the peer speaks protocol version 99, not {}", kVersion));
}

}  // namespace
}  // namespace ebbwork::ipc
