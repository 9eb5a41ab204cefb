// One work-item for each bin, so that neighbours read neighbouring floats.

// Sums each run of rows into one point.
KERNEL sum_rows(global const float* power, uint bins, uint rows_per_point, uint count,
                global float* series) {
  if (item_id() >= count) return;
  power += item_id() / bins * rows_per_point * bins + item_id() % bins;
  float sum = 0;
#pragma unroll 4
  for (uint row = 0; row < rows_per_point; ++row) sum += power[row * bins];
  series[item_id()] = sum;
}

// These two must match the structs that the host passes.
typedef struct {
  uint bins;
  uint points;
  uint edge;
  uint reach;
  float area;
  float scale;  // the rows in a point, divided by the number of points
} Beam;

typedef struct {
  float min_power;
  float min_ratio;
  float max_chi;
  float min_null;
} Limits;

HELPER float ratio_at(global const float* column, Beam beam, global const float* weights,
                      uint centre, float baseline) {
  float peak = 0;
  for (uint i = sub_sat(centre, beam.reach); i < min(centre + beam.reach + 1, beam.points); ++i) {
    peak += (column[i * beam.bins] - baseline) * weights[abs_diff(i, centre)];
  }
  return peak / (baseline * beam.area);
}

// Returns chi and null. `weights` holds the weights, followed by their square roots.
HELPER float2 misfit_at(global const float* column, Beam beam, global const float* weights,
                        uint centre, float baseline, float ratio) {
  const float spread = 2 * sqrt(max(ratio, 0.0f));
  const float per_baseline = 1 / baseline;
  float2 sums = 0;
  for (uint i = 0; i < beam.points; ++i) {
    const uint distance = abs_diff(i, centre);
    const float excess = column[i * beam.bins] * per_baseline - 1;
    const float2 errors = (float2)(excess - ratio * weights[distance], excess);
    sums += errors * errors * (1 / (1 + spread * weights[beam.points + distance]));
  }
  return sums * beam.scale;
}

// Most centres are ruled out by the bound on null that highway.cpp explains.
KERNEL fit_gaussians(global const float* series, Beam beam, uint pairs, global const float* weights,
                     Limits limits, global Tally* hits, Label label) {
  const uint pair = item_id() / beam.bins;
  const uint bin = item_id() % beam.bins;
  if (pair >= pairs || bin == 0) return;
  global const float* const column = series + pair * beam.points * beam.bins + bin;

  float sum = 0;
  float squares = 0;
  float greatest = 0;
#pragma unroll 8
  for (uint i = 0; i < beam.points; ++i) {
    const float point = column[i * beam.bins];
    sum += point;
    squares += point * point;
    greatest = max(greatest, point);
  }
  if (!(greatest > sum * (limits.min_power / beam.points))) return;

  const float constant_term = beam.points * (1 + 1e-5f) - limits.min_null / beam.scale;
  // The baseline leaves out the points from `first` up to `end`.
  uint first = 0;
  uint end = 0;
  float before_first = 0;
  float before_end = 0;
  for (uint centre = beam.edge; centre + beam.edge < beam.points; ++centre) {
    for (; first + 2 * beam.reach < centre; ++first) before_first += column[first * beam.bins];
    for (; end < min(centre + 2 * beam.reach + 1, beam.points); ++end) {
      before_end += column[end * beam.bins];
    }
    const uint rest = beam.points - (end - first);
    if (rest == 0) continue;
    const float baseline = (sum - (before_end - before_first)) / rest;
    if (baseline <= 0 || (constant_term * baseline - 2 * sum) * baseline + squares < 0) continue;
    const float ratio = ratio_at(column, beam, weights, centre, baseline);
    if (ratio < limits.min_ratio) continue;
    const float2 misfit = misfit_at(column, beam, weights, centre, baseline, ratio);
    if (misfit.x <= limits.max_chi && misfit.y >= limits.min_null) {
      record(hits, label, pair, bin, centre, (float3)(ratio, misfit));
    }
  }
}
