#include <gtest/gtest.h>

#include <set>

#include "src/protocol/state_dir.h"
#include "tests/fuzz/targets.h"
#include "tests/support/scratch.h"

namespace ebbwork::test {
namespace {

// A fuzzer whose seeds are refused would never get past the first check.
TEST(FuzzTargets, accept_their_seeds) {
  ASSERT_FALSE(fuzz_targets().empty());
  for (const FuzzTarget& target : fuzz_targets()) {
    const std::vector<Bytes> seeds = target.seeds();
    EXPECT_FALSE(seeds.empty()) << target.name;
    for (int number = 0; const Bytes& seed : seeds) {
      EXPECT_TRUE(target.accepts(seed)) << target.name << ' ' << number++;
    }
  }
}

TEST(FuzzTargets, match_the_folders_of_findings) {
  std::set<std::string> targets;
  for (const FuzzTarget& target : fuzz_targets()) targets.emplace(target.name);
  std::set<std::string> folders;
  for (const fs::path& folder : list_folder(in_tests("fuzz/findings"))) {
    folders.insert(folder.filename());
  }
  EXPECT_EQ(folders, targets);
}

// Each folder holds awkward inputs that were written for this test, and any that a fuzzer has
// found. A target may accept or refuse them, but must not crash or throw.
TEST(FuzzTargets, bear_awkward_inputs_and_what_fuzzers_have_found) {
  for (const FuzzTarget& target : fuzz_targets()) {
    const std::vector files = list_folder(in_tests("fuzz/findings") / target.name);
    EXPECT_FALSE(files.empty()) << target.name << " has no inputs to replay";
    for (const fs::path& file : files) EXPECT_NO_THROW(target.accepts(read_file(file))) << file;
  }
}

}  // namespace
}  // namespace ebbwork::test
