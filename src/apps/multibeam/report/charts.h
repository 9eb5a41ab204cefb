// The figures of `ebbwork report`.
#pragma once

#include <span>

#include "src/apps/multibeam/result/reader.h"
#include "src/cli/page/html.h"

namespace ebbwork::cli {

Html plot_frequency_and_drift(std::span<const multibeam::Signal> signals);

// A Gaussian with its fit, a pulse's profile or a triplet. Empty for other kinds.
Html plot_signal(const multibeam::Signal& signal, const multibeam::Timeline& timeline,
                 std::string_view name);

}  // namespace ebbwork::cli
