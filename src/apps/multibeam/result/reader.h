#pragma once

#include <string>
#include <vector>

#include "src/apps/multibeam/result/signal.h"
#include "src/base/bytes.h"

namespace ebbwork::multibeam {

inline constexpr std::size_t kLargestResult = std::size_t{16} << 20;

// Both numbers are 0 if the result has no header that gives them.
struct Timeline {
  double start_jd = 0;
  double duration_s = 0;

  [[nodiscard]] double seconds_to(const Signal& signal) const {
    return (signal.time - start_jd) * 86400;
  }
};

struct Result {
  std::vector<Signal> signals;
  std::string unit_name = {};
  Timeline timeline = {};
};

// Reads the signals in the order of the file. That is a result file, or JSON:
// a list of objects with a "kind" and the numbers, alone or under "signals".
// Throws InputError if it is neither, or if a signal lacks a number that the validator compares.
std::vector<Signal> parse_result(const std::string& file, ByteView bytes);

// The same, with what the header says. The validator ignores the header and the plots, so a fault
// in those only leaves them empty.
Result parse_whole_result(const std::string& file, ByteView bytes);

}  // namespace ebbwork::multibeam
