// Every parser that the project wrote, with what uses its output.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "src/base/bytes.h"

namespace ebbwork::test {

struct FuzzTarget {
  std::string_view name;
  // Returns whether it took the input. Anything thrown is a finding, as is a crash.
  bool (*accepts)(ByteView input);
  // Sound inputs, made by the project's own writers.
  std::vector<Bytes> (*seeds)();
};

std::span<const FuzzTarget> fuzz_targets();

}  // namespace ebbwork::test
