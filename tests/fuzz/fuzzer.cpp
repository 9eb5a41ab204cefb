// Runs the target that EBBWORK_FUZZ names, on the corpus folder that is its first argument. Without
// that variable it lists the targets.

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>

#include "src/platform/files.h"
#include "tests/fuzz/targets.h"

namespace {

const ebbwork::test::FuzzTarget& chosen_target() {
  static const ebbwork::test::FuzzTarget& chosen = []() -> const auto& {
    const char* const name = secure_getenv("EBBWORK_FUZZ");
    for (const auto& target : ebbwork::test::fuzz_targets()) {
      if (name != nullptr && target.name == name) return target;
    }
    for (const auto& target : ebbwork::test::fuzz_targets()) fmt::print("{}\n", target.name);
    (void)std::fflush(stdout);
    std::quick_exit(name == nullptr ? EXIT_SUCCESS : EXIT_FAILURE);
  }();
  return chosen;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer's
extern "C" int LLVMFuzzerInitialize(int* argc, char*** argv) {
  const std::vector<ebbwork::Bytes> seeds = chosen_target().seeds();
  const ebbwork::fs::path corpus = *argc > 1 ? (*argv)[1] : "";
  for (std::size_t i = 0; i < seeds.size() && ebbwork::fs::is_directory(corpus); ++i) {
    ebbwork::write_atomically(corpus / fmt::format("seed-{}", i), seeds[i]);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  chosen_target().accepts(std::as_bytes(std::span(data, size)));
  return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
