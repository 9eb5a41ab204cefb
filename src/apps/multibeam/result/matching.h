// Pairs the signals of two results, one to one.
#pragma once

#include <optional>

#include "src/apps/multibeam/result/signal.h"

namespace ebbwork::multibeam {

// The difference of two numbers, as a fraction of the larger.
double relative_error(double a, double b);

// For each actual signal, the index of the expected one that it matches.
using Partners = std::vector<std::optional<std::size_t>>;

// Makes as many pairs as the tolerances allow, in memory that grows only with the signals' number.
Partners match_signals(std::span<const Signal> expected, std::span<const Signal> actual);

}  // namespace ebbwork::multibeam
