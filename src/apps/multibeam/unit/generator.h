#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "src/apps/multibeam/result/signal.h"
#include "src/apps/multibeam/unit/payload.h"

namespace ebbwork::multibeam {

struct Recipe {
  std::uint64_t seed = 1;
  std::size_t samples = std::size_t{1} << 20;  // a power of two, at least 2^17
  // The chirp rates to search, as a share of a real unit's range. The running time follows it.
  double chirp_share = 0.05;
  int bits_per_sample = 4;
  Encoding encoding = Encoding::kSetiathome;
  // The power of a steady tone, over that of all the noise. Only 16 bits have room for much.
  double interference = 0;
};

inline constexpr Recipe kTinyRecipe{.samples = 1 << 17, .chirp_share = 0.02};

// What `ebbwork generate --size` offers, the default first.
inline constexpr std::array<std::pair<std::string_view, Recipe>, 3> kSizes = {{
    {"small", {}},
    {"tiny", kTinyRecipe},
    {"large", {.chirp_share = 1}},
}};

struct GeneratedUnit {
  std::string text;
  // There is one signal of each kind, with its frequency, chirp rate, FFT length and rough power.
  std::vector<Signal> planted;
};

// A work unit of noise, like one from Arecibo, with a signal of each kind that the analysis
// reports. A recipe gives the same bytes on every machine.
GeneratedUnit generate_unit(const Recipe& recipe);

}  // namespace ebbwork::multibeam
