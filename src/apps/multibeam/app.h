#pragma once

#include <span>

#include "src/apps/multibeam/result/signal.h"
#include "src/sdk/app.h"

namespace ebbwork::multibeam {

// The SETI@home MultiBeam v8 analysis.
const sdk::App& app();

// A row for each signal that is not a best record.
sdk::Summary summarise_signals(std::span<const Signal> signals);

}  // namespace ebbwork::multibeam
