#include "src/ipc/channel.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>

#include "src/protocol/messages.h"
#include "tests/support/scratch.h"

namespace ebbwork::protocol {
namespace {

class ConnectionTest : public testing::Test {
protected:
  ConnectionTest() : ConnectionTest(socket_pair()) {}
  explicit ConnectionTest(std::pair<Fd, Fd> ends)
      : near(std::move(ends.first)), far(std::move(ends.second)) {}

  Frame next() { return far.receive().value_or(Frame()); }

  Connection near;
  Connection far;
};

TEST_F(ConnectionTest, descriptors_arrive_with_their_own_frame) {
  const test::Scratch folder;
  write_atomically(folder / "file", bytes_of("contents"));
  const Fd file = open_input(folder / "file");
  near.send(bytes_of("first"));
  near.send(bytes_of("second"), std::array{file.get()});

  EXPECT_TRUE(next().files.empty());
  const Frame second = next();
  EXPECT_EQ(text_of(second.body), "second");
  ASSERT_EQ(second.files.size(), 1);
  EXPECT_EQ(text_of(read_all(second.files[0], "file")), "contents");
}

TEST_F(ConnectionTest, posting_to_a_peer_that_does_not_read_never_blocks) {
  const Bytes large(std::size_t{4} << 20, std::byte{7});
  near.post(large);
  EXPECT_TRUE(near.backed_up());
  std::optional<Frame> frame;
  for (; !frame; frame = far.receive()) near.flush();
  EXPECT_EQ(frame->body, large);
}

TEST_F(ConnectionTest, last_words_are_heard_before_the_end) {
  near.send(pack(Notice{"goodbye"}));
  near = Connection(Fd());
  far.send(bytes_of("to nobody"));
  EXPECT_EQ(std::get<Notice>(unpack(next().body)).text, "goodbye");
  EXPECT_FALSE(far.receive(kNever));
  EXPECT_TRUE(far.closed());
}

TEST_F(ConnectionTest, another_protocol_version_is_refused_by_number) {
  const std::array<std::uint16_t, 4> header = {99, 0, 0, 0};
  ASSERT_EQ(write(near.socket().get(), header.data(), sizeof header), sizeof header);
  EXPECT_EQ(test::error_of([this] { far.receive(); }),
            fmt::format("the peer speaks protocol version 99, not {}", kVersion));
}

}  // namespace
}  // namespace ebbwork::protocol
