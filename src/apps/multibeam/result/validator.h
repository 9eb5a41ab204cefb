#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "src/apps/multibeam/result/signal.h"

namespace ebbwork::multibeam {

enum class Verdict : std::uint8_t {
  kStronglySimilar,  // every signal of both results has a partner
  kWeaklySimilar,    // at least half of each do
  kDifferent,
};

std::string_view name_of(Verdict verdict);

struct Comparison {
  Verdict verdict = Verdict::kDifferent;
  std::vector<Signal> matched;     // of the expected signals
  std::vector<Signal> missing;     // expected signals without a partner
  std::vector<Signal> unexpected;  // actual signals without a partner
  double worst_power_error = 0;    // relative, among the partners
};

// Pairs up as many signals as the tolerances allow. Unlike SETI@home's validator it pairs them one
// to one, so a lost or repeated near-duplicate counts.
Comparison compare_results(std::span<const Signal> expected, std::span<const Signal> actual);

}  // namespace ebbwork::multibeam
