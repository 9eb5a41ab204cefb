// Gaussian elimination with partial pivoting. With no right-hand sides it inverts in place, as the
// CPU's variants do. elimination.h explains the probe, and when a matrix is singular; the host
// defines its constants.

#ifdef IN_LOCAL
#define SPACE local
#else
#define SPACE global
#endif

typedef struct {
  double largest;  // of the matrix's numbers
  uint pivot_row;
  // Each of these two calls for a closer look at whether the matrix is singular.
  ushort small_pivot;
  ushort ill_conditioned;
} Progress;

// In memory, a sheet has n rows of `stride`, six arrays of n, and the progress.
typedef struct {
  Team team;
  uint n;
  uint columns;  // of right-hand sides
  uint stride;
  global const T* matrix;
  global const T* sides;
  global T* result;
  global uint* verdict;
  SPACE T* a;
  SPACE T* pivots;
  SPACE T* reciprocals;  // of the pivots
  SPACE T* multipliers;
  SPACE uint* origins;  // the original row of each pivot
  SPACE double* row_sizes;
  SPACE double* parts;  // of a sum or a maximum over the matrix
  SPACE Progress* progress;
} Sheet;

#define A(i, j) s.a[(i) * s.stride + (j)]

// A matrix that may be singular takes a second pass, which inverts it with its rows scaled alike
// and stores no results.
typedef struct {
  bool second;
  bool inverting;
  uint width;  // the right-hand sides and the probe are the columns from n up to this
} Pass;

HELPER Pass pass_of(Sheet s, bool second) {
  const bool inverting = s.columns == 0 || second;
  const Pass pass = {second, inverting, inverting ? s.n : s.n + s.columns + 1};
  return pass;
}

HELPER void measure_rows(Sheet s) {
  SHARE(i, 0, s.n) {
    double size = 0;
    double largest = 0;
    for (uint j = 0; j < s.n; ++j) {
      size = fmax(size, size_of(s.matrix[i * s.n + j]));
      largest = fmax(largest, largest_part(WIDENED(s.matrix[i * s.n + j])));
    }
    s.row_sizes[i] = fmin(size, DBL_MAX);
    s.parts[i] = largest;
  }
}

HELPER void measure_matrix(Sheet s) {
  if (!LEADER) return;
  double largest = 0;
  for (uint i = 0; i < s.n; ++i) largest = fmax(largest, s.parts[i]);
  s.progress->largest = largest;
  if (isinf(largest)) *s.verdict = NOT_FINITE;
}

// The factor by which a pass multiplies a row.
HELPER double equilibration(Sheet s, Pass pass, uint row) {
  if (!pass.second) return 1;
  return fmin(scale_for(s.row_sizes[row]) / scale_for(clamp(s.progress->largest, 1.0, 0x1p800)),
              0x1p1023);
}

HELPER double probe_element(ulong i, double row_size) {
  ulong bits = (i + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
  return (double)as_long(bits) * (0x1p-63 * PROBE_SCALE) * row_size;
}

HELPER void load(Sheet s, Pass pass) {
  SHARE(i, 0, s.n) s.origins[i] = i;
  bool finite = true;
  for (uint i = 0; i < s.n; ++i) {
    const double scale = equilibration(s, pass, i);
    SHARE(j, 0, s.n) A(i, j) = s.matrix[i * s.n + j] * scale;
    SHARE(j, 0, pass.inverting ? 0 : s.columns) {
      finite &= is_finite(A(i, s.n + j) = s.sides[i * s.columns + j]);
    }
  }
  SHARE(i, 0, pass.inverting ? 0 : s.n) {
    A(i, pass.width - 1) = ONE * probe_element(i, s.row_sizes[i]);
  }
  if (!finite) atomic_xchg(s.verdict, NOT_FINITE);
}

HELPER void choose_pivot(Sheet s, Pass pass, uint k) {
  const uint first = pass.inverting ? 0 : k;
  if (first + s.team.member >= s.n) return;
  uint best = k;
  double most = -1;
  for (uint i = k; i < s.n; ++i) {
    const double size = size_of(A(i, k));
    best = size > most ? i : best;
    most = fmax(most, size);
  }
  const T pivot = A(best, k);
  SHARE(i, first, s.n) s.multipliers[i] = i == k ? (T)0 : over(A(i == best ? k : i, k), pivot);
  if (!LEADER) return;
  s.pivots[k] = pivot;
  s.reciprocals[k] = over(ONE, pivot);
  s.progress->pivot_row = best;
  const uint origin = s.origins[best];
  s.origins[best] = s.origins[k];
  s.origins[k] = origin;
}

// Each member keeps to its own columns, so the exchange and the update can share a phase.
HELPER void clear_column(Sheet s, Pass pass, uint k) {
  const uint first = pass.inverting ? 0 : k + 1;
  const uint best = s.progress->pivot_row;
  SHARE(j, first, pass.width) {
    const T lower = A(best, j);
    A(best, j) = A(k, j);
    A(k, j) = j == k ? ONE : lower;
  }
#if TEAM > 1
  SHARE(j, first, pass.width) {
    const T head = A(k, j);
    for (uint i = first; i < s.n; ++i) {
      if (i != k) A(i, j) = (j == k ? (T)0 : A(i, j)) - times(s.multipliers[i], head);
    }
  }
#else
  for (uint i = first; i < s.n; ++i) {
    if (i == k) continue;
    SPACE T* const row = &A(i, 0);
    SPACE const T* const heads = &A(k, 0);
    const T multiplier = s.multipliers[i];
    row[k] = 0;
    for (ulong j = first; j < pass.width; ++j) row[j] -= times(multiplier, heads[j]);
  }
#endif
}

// Takes unknown k out of the rows above it.
HELPER void substitute(Sheet s, Pass pass, uint k) {
  SHARE(cell, 0, k * (pass.width - s.n)) {
    const uint i = cell / (pass.width - s.n);
    const uint j = s.n + cell % (pass.width - s.n);
    A(i, j) -= times(A(i, k), over(A(k, j), s.pivots[k]));
  }
}

// One term of the condition, for an element x of the inverse. It is NaN if that has overflowed.
HELPER double condition_term(T element, T x) {
  const T term = times(element, x);
  const double size = COMPLEX ? sqrt(squared(WIDENED(term))) : size_of(term);
  return is_finite(x) ? fmin(size, WORST_CONDITION) : NAN;
}

// These two find each row of the results times its pivot. They leave the parts of the condition.
HELPER void store_inverse(Sheet s, Pass pass) {
  SHARE(j, 0, s.n) {
    const uint row = s.origins[j];
    const double scale = equilibration(s, pass, row);
    double condition = 0;
    for (uint i = 0; i < s.n; ++i) {
      const T x = times(A(i, j), s.reciprocals[i]);
      condition += condition_term(s.matrix[row * s.n + i] * scale, x);
      if (!pass.second) s.result[i * s.n + row] = x;
    }
    s.parts[j] = condition;
  }
}

HELPER void store_solutions(Sheet s) {
  SHARE(cell, 0, s.n * s.columns) {
    s.result[cell] = over(A(cell / s.columns, s.n + cell % s.columns), s.pivots[cell / s.columns]);
  }
  SHARE(j, 0, s.n) {
    const double unknown = size_of(over(A(j, s.n + s.columns), s.pivots[j])) / PROBE_SCALE;
    double condition = 0;
    for (uint i = 0; i < s.n; ++i) {
      condition += size_of(s.matrix[i * s.n + j]) / s.row_sizes[i] * unknown;
    }
    s.parts[j] = condition;
  }
}

HELPER void judge(Sheet s, Pass pass) {
  if (!LEADER) return;
  double condition = 0;
  double smallest = INFINITY;
  bool overflows = false;
  for (uint k = 0; k < s.n; ++k) {
    condition += s.parts[k];
    smallest = fmin(smallest, size_of(s.pivots[k]));
    overflows |= !is_finite(s.pivots[k]);
  }
  const bool singular = smallest == 0 || (pass.inverting && condition >= WORST_CONDITION);
  if (pass.second) {
    if (singular) *s.verdict = SINGULAR;
    return;
  }
  const bool finite = *s.verdict == OK;
  if (finite) *s.verdict = singular ? SINGULAR : overflows ? NOT_FINITE : OK;
  s.progress->small_pivot =
      finite && !singular && smallest <= 4 * s.n * DBL_EPSILON * s.progress->largest;
  s.progress->ill_conditioned = finite && !singular && !(condition < SUSPECT_CONDITION);
}

HELPER uint phases_in(Sheet s, Pass pass) { return (pass.inverting ? 2 : 3) * s.n + 3; }

HELPER void run_pass(Sheet s, Pass pass, uint phase) {
  if (is_within(&phase, 1)) {
    load(s, pass);
  } else if (is_within(&phase, 2 * s.n)) {
    phase % 2 == 0 ? choose_pivot(s, pass, phase / 2) : clear_column(s, pass, phase / 2);
  } else if (is_within(&phase, pass.inverting ? 0 : s.n)) {
    substitute(s, pass, s.n - 1 - phase);
  } else if (is_within(&phase, 1)) {
    pass.inverting ? store_inverse(s, pass) : store_solutions(s);
  } else {
    judge(s, pass);
  }
}

// Works like has_negligible_pivot() in elimination.cpp, in n + 2 phases. It overwrites the sheet's
// rows with the factors of the matrix.
HELPER void look_for_negligible_pivots(Sheet s, uint phase) {
  if (is_within(&phase, 1)) {
    for (uint i = 0; i < s.n; ++i) {
      SHARE(j, 0, s.n) A(i, j) = s.matrix[s.origins[i] * s.n + j];
    }
  } else if (is_within(&phase, s.n)) {
    const uint k = phase;
    SHARE(i, k + 1, s.n) {
      const T multiplier = A(i, k) = over(A(i, k), s.pivots[k]);
      for (uint j = k + 1; j < s.n; ++j) A(i, j) -= times(multiplier, A(k, j));
    }
  } else {
    const double noise = s.n * DBL_EPSILON;
    SHARE(k, 0, s.n) {
      double column_size = 0;
      double terms = 0;
      for (uint i = 0; i < s.n; ++i) {
        column_size = fmax(column_size, size_of(s.matrix[i * s.n + k]) / s.row_sizes[i]);
        terms += i < k ? size_of(times(A(k, i), A(i, k))) : 0;
      }
      const double size = size_of(s.pivots[k]);
      if (size / s.row_sizes[s.origins[k]] <= noise * column_size && size <= noise * terms) {
        atomic_xchg(s.verdict, SINGULAR);
      }
    }
  }
}

HELPER void run_phase(Sheet s, uint phase) {
  if (is_within(&phase, 2)) {
    phase == 0 ? measure_rows(s) : measure_matrix(s);
    return;
  }
  const bool second = !is_within(&phase, phases_in(s, pass_of(s, false)));
  if (second && is_within(&phase, s.n + 2)) {
    if (s.progress->small_pivot) look_for_negligible_pivots(s, phase);
  } else if (!second || s.progress->ill_conditioned) {
    run_pass(s, pass_of(s, second), phase);
  }
}

// Few matrices need the phases after the first pass.
HELPER bool has_work(Sheet s, uint phase) {
  return phase < 2 + phases_in(s, pass_of(s, false)) || s.progress->small_pivot ||
         s.progress->ill_conditioned;
}

KERNEL eliminate(uint groups, uint2 phases, ulong first, uint n, uint columns, uint stride,
                 global const T* matrices, global const T* sides, SPACE T* sheets,
                 global T* results, global uint* verdicts) {
  Sheet s;
  s.team = team_of(groups);
  s.n = n;
  s.columns = columns;
  s.stride = stride;
  const ulong number = first + s.team.number;
  s.matrix = matrices + number * n * n;
  s.sides = sides + number * n * columns;
  s.result = results + number * n * (columns == 0 ? n : columns);
  s.verdict = verdicts + number;
#ifdef IN_LOCAL
  s.a = sheets;
#else
  s.a = sheets + s.team.number * (n * stride + 6 * n + 2);
#endif
  s.pivots = s.a + n * stride;
  s.reciprocals = s.pivots + n;
  s.multipliers = s.pivots + 2 * n;
  s.origins = (SPACE uint*)(s.pivots + 3 * n);
  s.row_sizes = (SPACE double*)(s.pivots + 4 * n);
  s.parts = (SPACE double*)(s.pivots + 5 * n);
  s.progress = (SPACE Progress*)(s.pivots + 6 * n);
  for (uint phase = phases.x; phase < phases.y && has_work(s, phase); ++phase, SYNC) {
    run_phase(s, phase);
  }
}
