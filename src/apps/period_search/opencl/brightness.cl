// The model's brightness and its derivatives, with a work-item for each point of each fit. The
// formulas and their letters are those of reflection-inl.h and brightness-inl.h.
//
// Most cards run doubles so slowly that only the number of operations matters. All work-items of a
// group take the same branches, and read the same facet at the same time.

#define POINT_GROUPS ((setup.batches * BATCH + ITEMS - 1) / ITEMS)

// How the body looks from one point.
typedef struct {
  double3 sum;  // of the directions to the observer and to the Sun, in the body's coordinates
  double3 difference;
  double2 turn;  // the cosine and the sine of the angle that the body has turned
  double surge;
  double phase_function;
} View;

HELPER double3 in_body(double3 vector, global const Body* body, double2 turn) {
  double tilted[3];
#pragma unroll
  for (uint i = 0; i < 3; ++i) {
    tilted[i] =
        body->tilt[i][0] * vector.x + body->tilt[i][1] * vector.y + body->tilt[i][2] * vector.z;
  }
  return (double3)(turn.x * tilted[0] + turn.y * tilted[1], turn.x * tilted[1] - turn.y * tilted[0],
                   tilted[2]);
}

HELPER View view_from(global const PointBatch* batch, uint lane, Fit fit, double epoch_angle) {
  const double3 sun = (double3)(batch->sun[0][lane], batch->sun[1][lane], batch->sun[2][lane]);
  const double3 eye =
      (double3)(batch->observer[0][lane], batch->observer[1][lane], batch->observer[2][lane]);
  const double angle = batch->phase_angle[lane];
  View view;
  // The product must be rounded before the sum, and no compiler can fuse an fma any further.
  view.turn = phasor(fma(fit.trial[SPIN], batch->day[lane], 0.0) + epoch_angle);
  view.sum = in_body(eye + sun, fit.body, view.turn);
  view.difference = in_body(eye - sun, fit.body, view.turn);
  view.surge = exp(-angle / fit.trial[SURGE_WIDTH]);
  view.phase_function = 1 + fit.trial[SURGE] * view.surge + fit.trial[SLOPE] * angle;
  return view;
}

// The products of `vector` with the normals of images 0 to 3.
HELPER double4 project(double3 vector, double3 normal) {
  const double2 xz = (double2)(normal.x, -normal.x) * vector.x + normal.z * vector.z;
  return (double4)(normal.y, normal.y, -normal.y, -normal.y) * vector.y + xz.xyxy;
}

// A division takes about eight operations, so one serves all four numbers.
HELPER double4 reciprocals(double4 x) {
  const double2 pairs = x.even * x.odd;
  const double2 over_pairs = pairs.yx * (1 / (pairs.x * pairs.y));
  return over_pairs.xxyy * x.yxwz;
}

// Four pairs of opposite facets, as one point sees them.
typedef struct {
  double4 v, w, q, lit;
  double4 area;    // of the one that counts, or 0
  long4 opposite;  // the sign bit is set if that is the opposite one
} Pairs;

HELPER Pairs pairs_at(double3 normal, global const double* areas, View view) {
  const double4 u = project(view.sum, normal);
  Pairs pairs;
  pairs.opposite = as_long4(u) & LONG_MIN;
  pairs.v = project(view.difference, normal);
  // The addition changes no facet that counts, and keeps the product of all four above 0.
  pairs.w = fabs(u) + 1e-70;
  pairs.q = pairs.v * reciprocals(pairs.w);
  pairs.lit = pairs.w - pairs.v * pairs.q;
  // A comparison of the bits gives the same answer, and spares the units for doubles.
  const long4 counts = as_long4(pairs.lit) > as_long(4 * LEAST_COSINE);
  const double4 facing = select(vload4(0, areas), vload4(1, areas), pairs.opposite);
  pairs.area = as_double4(as_long4(facing) & counts);
  return pairs;
}

KERNEL predict_points(ARGUMENTS) {
  const Fit fit = FIT(GROUP / POINT_GROUPS);
  const uint point = GROUP % POINT_GROUPS * ITEMS + ITEM;
  if (fit.state->finished || point >= setup.batches * BATCH) return;
  const View view = view_from(batches + point / BATCH, point % BATCH, fit, setup.epoch_angle);
  const double lambert = fit.body->lambert;
  double4 sums = 0;
#pragma unroll 1
  for (uint f = 0; f < FACETS; ++f) {
    const Pairs pairs = pairs_at(facets[f].xyz, fit.body->areas[f], view);
    sums += pairs.area * (pairs.lit * (1 + lambert * pairs.w));
  }
  fit.brightness[point] = view.phase_function * 0.25 * ((sums.x + sums.y) + (sums.z + sums.w));
}

// The derivatives by 49 harmonics fit into the registers, which is all of degree 6. Higher degrees
// take several passes over the facets.
#define PASSES ((HARMONICS + 48) / 49)
#define AT_ONCE ((HARMONICS + PASSES - 1) / PASSES)

// Four times the derivatives of the reflected light, from one pass.
typedef struct {
  double by_shape[AT_ONCE];
  double3 by_sum;
  double3 by_difference;  // over -2
  double by_lambert;
} Derivatives;

HELPER double4 with_sign(double4 values, long4 sign) { return as_double4(as_long4(values) ^ sign); }

// `first` is the pass's first harmonic. Only the first pass has the other derivatives.
HELPER void add_facet(Derivatives* to, uint first, double3 normal, Pairs pairs, double lambert,
                      global const double* harmonics) {
  const double4 seeliger = pairs.area * pairs.lit;
  const double4 share = seeliger * (1 + lambert * pairs.w);
  const double4 even = hadamard(share);
  const double4 odd = hadamard(with_sign(share, pairs.opposite));
  const double parts[8] = {even.x, even.y, even.z, even.w, odd.x, odd.y, odd.z, odd.w};
#pragma unroll
  for (uint h = 0; h < AT_ONCE; ++h) {
    if (first + h < HARMONICS) to->by_shape[h] += harmonics[first + h] * parts[part_of(first + h)];
  }
  if (first > 0) return;
  const double4 by_w = pairs.q * pairs.q + (1 + 2 * lambert * pairs.w);
  to->by_sum += normal * hadamard(with_sign(pairs.area, pairs.opposite) * by_w).yzx;
  to->by_difference += normal * hadamard(pairs.area * (pairs.q + lambert * pairs.v)).yzx;
  to->by_lambert += seeliger.x * pairs.w.x;
  to->by_lambert += seeliger.y * pairs.w.y;
  to->by_lambert += seeliger.z * pairs.w.z;
  to->by_lambert += seeliger.w * pairs.w.w;
}

// Stores the derivatives by all parameters but the shape, times 4 * `scale`.
HELPER void store_spin_and_scattering(global double* equation, const Derivatives* sums,
                                      double scale, View view, Fit fit,
                                      global const PointBatch* batch, uint lane) {
  const double factor = scale * view.phase_function;
  // Each of the three angles turns the body about one axis.
  const double3 by_turning =
      factor * (cross(sums->by_sum, view.sum) - 2 * cross(sums->by_difference, view.difference));
  const double unturned_x = view.turn.x * by_turning.x - view.turn.y * by_turning.y;
  equation[BY(COLATITUDE) * BATCH] = view.turn.y * by_turning.x + view.turn.x * by_turning.y;
  equation[BY(LONGITUDE) * BATCH] =
      fit.body->tilt[0][2] * unturned_x + fit.body->tilt[2][2] * by_turning.z;
  equation[BY(SPIN) * BATCH] = by_turning.z * batch->day[lane];

  // The first harmonic is the constant 1.
  const double reflected = scale * sums->by_shape[0];
  const double angle = batch->phase_angle[lane];
  const double width = fit.trial[SURGE_WIDTH];
  equation[BY(SURGE) * BATCH] = reflected * view.surge;
  equation[BY(SURGE_WIDTH) * BATCH] =
      reflected * view.surge * angle * (fit.trial[SURGE] / (width * width));
  equation[BY(SLOPE) * BATCH] = reflected * angle;
  equation[BY(LOG_LAMBERT) * BATCH] = factor * fit.body->lambert * sums->by_lambert;
}

// Makes each point's equation. Those of a relative curve have yet to be shifted.
KERNEL differentiate_points(ARGUMENTS) {
  const Fit fit = FIT(GROUP / POINT_GROUPS);
  const uint point = GROUP % POINT_GROUPS * ITEMS + ITEM;
  if (!needs_equations(fit) || point >= setup.batches * BATCH) return;
  global const PointBatch* const batch = batches + point / BATCH;
  const uint lane = point % BATCH;
  const uint curve = curve_of(point / BATCH, curves, setup.curves);
  const View view = view_from(batch, lane, fit, setup.epoch_angle);
  const double lambert = fit.body->lambert;
  const double scale = fit.scores[curve].scale * curves[curve].residual_scale / 4;
  global double* const equation = fit.equations + point / BATCH * COLUMNS * BATCH + lane;
#pragma unroll
  for (uint first = 0; first < HARMONICS; first += AT_ONCE) {
    Derivatives sums = {{0}, (double3)0, (double3)0, 0};
#pragma unroll 1
    for (uint f = 0; f < FACETS; ++f) {
      const double3 normal = facets[f].xyz;
      add_facet(&sums, first, normal, pairs_at(normal, fit.body->areas[f], view), lambert,
                harmonics + f * HARMONICS);
    }
#pragma unroll
    for (uint h = 0; h < AT_ONCE; ++h) {
      if (first + h >= HARMONICS) continue;
      equation[BY(SHAPE + first + h) * BATCH] = scale * view.phase_function * sums.by_shape[h];
    }
    if (first == 0) store_spin_and_scattering(equation, &sums, scale, view, fit, batch, lane);
  }
  equation[RESIDUAL * BATCH] =
      curves[curve].residual_scale *
      (batch->brightness[lane] - fit.scores[curve].scale * fit.brightness[point]);
}
