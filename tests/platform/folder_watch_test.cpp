#include "src/platform/folder_watch.h"

#include <gtest/gtest.h>

#include <fstream>

#include "tests/support/scratch.h"

namespace ebbwork {
namespace {

bool has_woken(const FolderWatch& watch) {
  const bool woken = wait_for(watch.waitable(), {});
  watch.clear();
  return woken;
}

TEST(FolderWatch, wakes_for_each_way_of_saving_and_for_a_removal_but_not_for_reading) {
  const test::Scratch folder;
  const FolderWatch watch({folder / ""});
  EXPECT_FALSE(has_woken(watch));
  write_atomically(folder / "a", bytes_of("x"));
  EXPECT_TRUE(has_woken(watch));
  EXPECT_EQ(text_of(read_file(folder / "a")), "x");
  EXPECT_FALSE(has_woken(watch));
  std::ofstream(folder / "a") << "y";
  EXPECT_TRUE(has_woken(watch));
  fs::remove(folder / "a");
  EXPECT_TRUE(has_woken(watch));
}

TEST(FolderWatch, sleeps_if_the_folder_cannot_be_watched) {
  const test::Scratch folder;
  EXPECT_FALSE(has_woken(FolderWatch({folder / "absent"})));
}

}  // namespace
}  // namespace ebbwork
