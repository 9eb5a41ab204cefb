// The facets' areas and the pole's rotation, once for each fit. It uses the mesh's symmetry as
// shape-inl.h does: a double4 holds the mirror images 0 to 3 of one facet, or their opposites.

// See vectors-inl.h.
HELPER double4 hadamard(double4 x) {
  const double4 y = (double4)(x.s0 + x.s1, x.s0 - x.s1, x.s2 + x.s3, x.s2 - x.s3);
  return (double4)(y.lo + y.hi, y.lo - y.hi);
}

constant uchar parities[HARMONICS] = {PARITIES};

// A term that has a value at each of a facet's images splits into eight parts, one for each parity.
// This says which of them meets a harmonic. Parts 0 to 3 are the Hadamard transform of the sums of
// opposite images, and parts 4 to 7 that of their differences.
HELPER uint part_of(uint harmonic) {
  const uint parity = parities[harmonic];
  return (parity & 3) | ((parity ^ parity >> 1 ^ parity >> 2) & 1) << 2;
}

// The part that meets a harmonic times one component of the normal.
HELPER uint part_along(uint axis, uint harmonic) { return part_of(harmonic) ^ 4 ^ (1 << axis & 3); }

// Returns the cosine and the sine. Like the project's own application, it first takes the exact
// remainder by the double that is nearest to a turn. The built-in functions would bring in code for
// huge angles that needs memory of its own.
HELPER double2 phasor(double angle) {
  const double within_turn = fma(-floor(angle * (0.5 / M_PI)), 2 * M_PI, angle);
  const double quarters = rint(within_turn * M_2_PI);
  const double x = fma(-quarters, 0x1.1a62633145c07p-54, fma(-quarters, M_PI_2, within_turn));
  double2 series = 1;
#pragma unroll
  for (int n = 16; n > 0; n -= 2) {
    series = 1 - series * (x * x * (double2)(1.0 / (n * (n - 1)), 1.0 / (n * (n + 1))));
  }
  const int quadrant = convert_int_sat(quarters);
  const double2 z = (quadrant & 1) != 0 ? (double2)(-series.y * x, series.x)
                                        : (double2)(series.x, series.y * x);
  return (quadrant & 2) != 0 ? -z : z;
}

HELPER void set_pole(global Body* body, global const double* trial) {
  const double2 down = phasor(trial[COLATITUDE]);
  const double2 around = phasor(trial[LONGITUDE]);
  vstore3((double3)(down.x * around, -down.y), 0, body->tilt[0]);
  vstore3((double3)(-around.y, around.x, 0), 0, body->tilt[1]);
  vstore3((double3)(down.y * around, down.x), 0, body->tilt[2]);
}

// A work-group for each fit, and a work-item for each facet of the octant.
KERNEL shape_body(ARGUMENTS) {
  local double parts[ITEMS];
  const Fit fit = FIT(GROUP);
  if (fit.state->finished) return;
  double3 gap = 0;
  double total_area = 0;
  SHARE(f, 0, FACETS) {
    double sums[8] = {0};
#pragma unroll
    for (uint h = 0; h < HARMONICS; ++h) {
      sums[part_of(h)] += fit.trial[SHAPE + h] * harmonics[f * HARMONICS + h];
    }
    const double4 even = (double4)(sums[0], sums[1], sums[2], sums[3]);
    const double4 odd = (double4)(sums[4], sums[5], sums[6], sums[7]);
    const double4 facet = facets[f];
    const double4 own = facet.w * exp(hadamard(even + odd));
    const double4 opposite = facet.w * exp(hadamard(even - odd));
    const double8 by_parity = (double8)(hadamard(own + opposite), hadamard(own - opposite));
    vstore8((double8)(own, opposite), 0, fit.body->areas[f]);
    vstore8(by_parity, 0, fit.body->area_parts[f]);
    gap += facet.xyz * by_parity.s564;
    total_area += by_parity.s0;
  }
  gap.x = group_sum(gap.x, parts);
  gap.y = group_sum(gap.y, parts);
  gap.z = group_sum(gap.z, parts);
  total_area = group_sum(total_area, parts);
  if (ITEM > 0) return;
  vstore3(gap, 0, fit.state->latest.gap);
  fit.state->latest.total_area = total_area;
  set_pole(fit.body, fit.trial);
  fit.body->lambert = exp(fit.trial[LOG_LAMBERT]);
}
