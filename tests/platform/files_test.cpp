#include "src/platform/files.h"

#include <gtest/gtest.h>
#include <sys/stat.h>

#include <csignal>

#include "src/base/error.h"
#include "src/platform/process.h"
#include "tests/support/scratch.h"

namespace ebbwork {
namespace {

TEST(Files, a_failed_atomic_write_leaves_nothing_behind) {
  const test::Scratch folder;
  make_folder(folder / "taken/inside");
  EXPECT_THROW(write_atomically(folder / "taken", bytes_of("x")), Error);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder / ""), {}), 1);
}

TEST(Files, a_named_pipe_is_refused_without_waiting_for_a_writer) {
  const test::Scratch folder;
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  EXPECT_THROW(open_input(folder / "pipe"), InputError);
}

TEST(Files, hashing_in_pieces_equals_hashing_at_once) {
  const test::Scratch folder;
  std::string text;
  for (int i = 0; text.size() < 200'000; ++i) text += std::to_string(i);
  write_atomically(folder / "file", bytes_of(text));
  EXPECT_EQ(hash_file(folder / "file"), hash_of(bytes_of(text)));
  EXPECT_EQ(hash_of(open_input(folder / "file"), "file", 70'000).value(),
            hash_of(bytes_of(text).first(70'000)));
}

TEST(Process, a_program_that_cannot_start_is_an_error_with_the_reason) {
  EXPECT_EQ(test::error_of([] { const Child child({.program = "/no/such/program"}); }),
            "cannot start /no/such/program: No such file or directory");
}

}  // namespace
}  // namespace ebbwork
