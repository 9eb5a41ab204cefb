// Sums the points' equations into the normal equations, and solves those for the next trial.
//
// A symmetric matrix is stored as its lower triangle, one row after another. Its column 0 is then
// the right-hand side.
//
// In find_shifts() and sum_equations(), a work-group with nothing to do still goes through the
// barriers, because PoCL 7.1 compiles an early return wrongly there.

HELPER uint row_start(uint row) { return row * (row + 1) / 2; }

// The row and the column of the entry that is stored `distance` places after the one at `at`.
HELPER uint2 entry_after(uint2 at, uint distance) {
  for (at.y += distance; at.y > at.x; at.y -= at.x) ++at.x;
  return at;
}

// A relative curve is scaled to its observed mean. So each of its derivatives must lose the point's
// brightness times a shift, which is the sum of that derivative over the sum of the brightness.
// Eight work-items share each column of each curve.
KERNEL find_shifts(ARGUMENTS) {
  local double parts[ITEMS];
  const uint groups = (COLUMNS * BATCH + ITEMS - 1) / ITEMS;
  const uint number = GROUP / groups % setup.curves;
  const Fit fit = FIT(GROUP / groups / setup.curves);
  global const Curve* const curve = curves + number;
  const uint entry = GROUP % groups * ITEMS + ITEM;
  const uint column = entry / BATCH;
  const bool wanted = needs_equations(fit) && !curve->absolute && column < COLUMNS;
  const uint end = wanted ? end_batch(curve) : 0;
  double sum = 0;
#pragma unroll 8
  for (uint batch = curve->first_batch; batch < end; ++batch) {
    sum += fit.equations[batch * COLUMNS * BATCH + entry];
  }
  parts[ITEM] = sum;
  SYNC;
  if (entry % BATCH != 0 || !wanted) return;
  for (uint lane = 1; lane < BATCH; ++lane) sum += parts[ITEM + lane];
  const double total = curve->total_brightness * curve->residual_scale;
  // The derivative by the size is the brightness itself, and must come to exactly 0.
  fit.shifts[number * COLUMNS + column] =
      column == BY(SHAPE) ? 1 : column == RESIDUAL || total == 0 ? 0 : sum / total;
}

// Each work-item keeps a tile of 4 by 4 sums in registers. Its rows and its columns are SIDE apart,
// so that neighbours read neighbouring banks of local memory.
#define SIDE ((COLUMNS + 3) / 4)

// Copies one batch of equations, shifted. A batch after the last is the gap's.
HELPER void stage_batch(local double (*stage)[BATCH + 1], uint batch, Fit fit, Setup setup,
                        global const Curve* curves) {
  global const double* const from = fit.equations + batch * COLUMNS * BATCH;
  const uint curve = curve_of(batch, curves, setup.curves);
  const bool relative = batch < setup.batches && !curves[curve].absolute;
  const double brightness = from[BY(SHAPE) * BATCH + ITEM % BATCH];
  SHARE(entry, 0, 4 * SIDE * BATCH) {
    const uint column = entry / BATCH;
    double value = column < COLUMNS ? from[entry] : 0;
    if (relative && column < COLUMNS) value -= brightness * fit.shifts[curve * COLUMNS + column];
    stage[column][entry % BATCH] = value;
  }
}

// Each chunk of each fit has as many work-groups as its tiles need.
KERNEL sum_equations(ARGUMENTS) {
  local double stage[4 * SIDE][BATCH + 1];
  const uint groups = (row_start(SIDE) + ITEMS - 1) / ITEMS;
  const uint chunk = GROUP / groups % setup.chunks;
  const Fit fit = FIT(GROUP / groups / setup.chunks);
  const bool wanted = needs_equations(fit);
  const uint2 tile = entry_after((uint2)0, GROUP % groups * ITEMS + ITEM);
  const bool has_tile = wanted && tile.x < SIDE;
  const uint end = min((chunk + 1) * setup.chunk_batches, setup.batches + 1);
  double sums[16] = {0};
  for (uint batch = chunk * setup.chunk_batches; batch < end; ++batch) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (wanted) stage_batch(stage, batch, fit, setup, curves);
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 2
    for (uint lane = 0; lane < (has_tile ? BATCH : 0); ++lane) {
#pragma unroll
      for (uint i = 0; i < 16; ++i) {
        sums[i] += stage[tile.x + i / 4 * SIDE][lane] * stage[tile.y + i % 4 * SIDE][lane];
      }
    }
  }
  if (!has_tile) return;
#pragma unroll
  for (uint i = 0; i < 16; ++i) {
    const uint a = tile.x + i / 4 * SIDE;
    const uint b = tile.y + i % 4 * SIDE;
    if (max(a, b) >= COLUMNS) continue;
    fit.sums[chunk * row_start(COLUMNS) + row_start(max(a, b)) + min(a, b)] = sums[i];
  }
}

HELPER bool is_in_use(uint column, Setup setup) {
  const uint parameter = column - BY(0);
  return column == RESIDUAL ||
         ((parameter < 64 ? setup.low_free : setup.high_free) >> parameter % 64 & 1) != 0;
}

// A fixed parameter gets the equation which says that its change is 0.
HELPER double damped_entry(uint2 at, Fit fit, Setup setup) {
  if (!is_in_use(at.x, setup) || !is_in_use(at.y, setup)) return at.x == at.y ? 1.0 : 0.0;
  double sum = 0;
#pragma unroll 4
  for (uint chunk = 0; chunk < setup.chunks; ++chunk) {
    sum += fit.sums[chunk * row_start(COLUMNS) + row_start(at.x) + at.y];
  }
  return at.x == at.y ? sum * (1 + fit.state->damping) : sum;
}

// A work-group for each fit. It eliminates the last unknown first, since the entries that are left
// to change then lie side by side, and the work-items can share them evenly.
KERNEL solve_equations(ARGUMENTS) {
  local double reciprocal_pivots[COLUMNS];
#ifdef MATRIX_IN_LOCAL
  local double matrix[COLUMNS * (COLUMNS + 1) / 2];
#endif
  const Fit fit = FIT(GROUP);
#ifndef MATRIX_IN_LOCAL
  global double* const matrix = fit.matrix;
#endif
  if (fit.state->finished) return;
  const uint2 first = entry_after((uint2)0, ITEM);
  for (uint2 at = first; at.x < COLUMNS; at = entry_after(at, ITEMS)) {
    matrix[row_start(at.x) + at.y] = damped_entry(at, fit, setup);
  }

  bool singular = false;
  for (uint k = COLUMNS - 1; k > 0; --k) {
    SYNC;
    const uint row = row_start(k);
    singular |= matrix[row + k] == 0;
    const double reciprocal = 1 / matrix[row + k];
    if (ITEM == 0) reciprocal_pivots[k] = reciprocal;
    for (uint2 at = first; at.x < k; at = entry_after(at, ITEMS)) {
      matrix[row_start(at.x) + at.y] -= matrix[row + at.x] * reciprocal * matrix[row + at.y];
    }
  }
  for (uint k = 1; k < COLUMNS; ++k) {
    SYNC;
    const double change = matrix[row_start(k)] * reciprocal_pivots[k];
    if (ITEM == 0 && is_in_use(k, setup)) fit.trial[k - BY(0)] = fit.accepted[k - BY(0)] + change;
    SHARE(i, k + 1, COLUMNS) matrix[row_start(i)] -= matrix[row_start(i) + k] * change;
  }
  // Nothing changes after a singular step, so all later ones would be singular too.
  if (ITEM == 0 && singular) fit.state->finished = 1;
}
