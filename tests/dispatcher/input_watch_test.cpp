#include "dispatcher/input_watch.h"

#include <gtest/gtest.h>

#include <thread>

#include "src/base/error.h"
#include "src/platform/files.h"
#include "tests/support/scratch.h"

namespace ebbwork::dispatcher {
namespace {

class WatchedInput : public testing::Test {
protected:
  WatchedInput() {
    EXPECT_EQ(watch.hash(), hash_of(bytes_of("abcdef")));
    // A file's times move in ticks of up to 10 ms.
    std::this_thread::sleep_for(Seconds(0.03));
  }

  static Fd create(const fs::path& path) {
    write_atomically(path, bytes_of("abcdef"));
    return open_or_create(path);
  }

  void overwrite(std::string_view text) const { write_at(file, "in", 0, bytes_of(text)); }

  test::Scratch folder;
  fs::path path = folder / "in";
  Fd file = create(path);
  InputWatch watch{"in", std::make_shared<Fd>(file.duplicate())};
};

TEST_F(WatchedInput, may_be_moved_replaced_or_given_another_mode) {
  fs::permissions(path, fs::perms::all);
  EXPECT_NO_THROW(watch.require_unchanged());
  fs::rename(path, folder / "moved");
  EXPECT_NO_THROW(watch.require_unchanged());
  write_atomically(folder / "moved", bytes_of("another"));
  EXPECT_NO_THROW(watch.require_unchanged());
}

TEST_F(WatchedInput, has_changed_even_if_its_contents_are_put_back) {
  overwrite("uvwxyz");
  overwrite("abcdef");
  EXPECT_THROW(watch.require_unchanged(), TransientError);
}

TEST_F(WatchedInput, has_changed_even_if_its_time_is_put_back) {
  const fs::file_time_type modified = fs::last_write_time(path);
  overwrite("uvwxyz");
  fs::last_write_time(path, modified);
  EXPECT_THROW(watch.require_unchanged(), TransientError);
}

}  // namespace
}  // namespace ebbwork::dispatcher
