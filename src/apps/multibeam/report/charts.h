// The charts of `ebbwork report`.
#pragma once

#include <span>

#include "src/apps/multibeam/result/reader.h"
#include "src/sdk/presentation.h"

namespace ebbwork::multibeam {

// There must be at least one signal.
sdk::Chart chart_frequency_and_drift(std::span<const Signal> signals);

// Each of these takes a signal of its own kind.
sdk::Chart chart_gaussian(const Signal& signal, const Timeline& timeline);
sdk::Chart chart_pulse(const Signal& signal, const Timeline& timeline);
sdk::Chart chart_triplet(const Signal& signal, const Timeline& timeline);

}  // namespace ebbwork::multibeam
