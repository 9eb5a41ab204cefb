#pragma once

#include <string>
#include <vector>

#include "ebbwork/base/bytes.h"
#include "ebbwork/multibeam/result/signal.h"

namespace ebbwork::multibeam {

inline constexpr std::size_t kLargestResult = std::size_t{16} << 20;

// Reads the signals, without their plots, in the order of the file. That is a result file, or JSON:
// a list of objects with a "kind" and the numbers, alone or under "signals".
// Throws InputError if it is neither, or if a signal lacks a number that the validator compares.
std::vector<Signal> parse_result(const std::string& file, ByteView bytes);

}  // namespace ebbwork::multibeam
