#pragma once

#include "kernels/common/shapes.h"

namespace ebbwork::multibeam {

// Flattens the receiver's passband: in each chunk of samples, every frequency is divided by the
// mean level of the `boxcar` bins around it. A bin of an L-point spectrum then has a mean power
// near 2 L / chunk; results report that scale. The same bits everywhere.
void smooth_baseline(kernels::Samples samples, std::size_t chunk, std::size_t boxcar);

}  // namespace ebbwork::multibeam
