#pragma once

#include "src/cli/page/html.h"

namespace ebbwork::cli {

// Draws a chart in SVG, with axes that fit its points. Points that cannot be drawn are left out.
Html plot(sdk::Chart chart);

}  // namespace ebbwork::cli
