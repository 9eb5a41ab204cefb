#include <gtest/gtest.h>

#include "ebbwork/fuzz/targets.h"
#include "ebbwork/protocol/state_dir.h"
#include "ebbwork/test_support/scratch.h"

namespace ebbwork::test {
namespace {

// A fuzzer whose seeds are refused would never get past the first check.
TEST(FuzzTargets, accept_their_seeds_and_bear_what_fuzzers_have_found) {
  for (const FuzzTarget& target : fuzz_targets()) {
    for (int number = 0; const Bytes& seed : target.seeds()) {
      EXPECT_TRUE(target.accepts(seed)) << target.name << ' ' << number++;
    }
    for (const fs::path& file : protocol::list_folder(in_tests("fuzz/findings") / target.name)) {
      EXPECT_NO_THROW(target.accepts(read_file(file))) << file;
    }
  }
}

}  // namespace
}  // namespace ebbwork::test
