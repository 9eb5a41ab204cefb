// Gaussian elimination with partial pivoting. With no right-hand sides it inverts in place, as the
// CPU's variants do. A sheet has n rows of `stride`, and then four arrays of n. elimination.h
// explains the probe, and when a matrix is singular; the host defines its constants.

#ifdef IN_LOCAL
#define SHEET local
#else
#define SHEET global
#endif

// Works like its namesake in elimination.cpp, and overwrites the sheet `a`. `origins` gives the
// original row of each pivot. Unless `may_be_singular` is set, only a pivot of zero counts as
// negligible.
bool has_negligible_pivot(uint n, global const T* matrix, double largest, SHEET T* a,
                          SHEET const T* pivots, SHEET const uint* origins,
                          SHEET const double* row_sizes, bool may_be_singular,
                          local double* votes) {
  const double noise = n * DBL_EPSILON;
  double smallest = INFINITY;
  for (uint k = 0; k < n; ++k) smallest = fmin(smallest, size_of(pivots[k]));
  const uint suspects =
      !may_be_singular || smallest == 0 || smallest > 4 * noise * largest ? 0 : n;
  SYNC;
  SHARE(i, 0, suspects) {
    for (uint j = 0; j < n; ++j) a[i * n + j] = matrix[origins[i] * n + j];
  }
  for (uint k = 0; k < suspects; ++k) {
    SYNC;
    SHARE(i, k + 1, n) {
      const T multiplier = a[i * n + k] = over(a[i * n + k], pivots[k]);
      for (uint j = k + 1; j < n; ++j) a[i * n + j] -= times(multiplier, a[k * n + j]);
    }
  }
  SYNC;
  bool singular = smallest == 0;
  SHARE(k, 0, suspects) {
    double column_size = 0;
    double terms = 0;
    for (uint i = 0; i < n; ++i) {
      column_size = fmax(column_size, size_of(matrix[i * n + k]) / row_sizes[i]);
      terms += i < k ? size_of(times(a[k * n + i], a[i * n + k])) : 0;
    }
    const double size = size_of(pivots[k]);
    singular |= size / row_sizes[origins[k]] <= noise * column_size && size <= noise * terms;
  }
  return team_max(singular, votes) > 0;
}

double probe_element(ulong i, double row_size) {
  ulong bits = (i + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
  return (double)as_long(bits) * (0x1p-63 * PROBE_SCALE) * row_size;
}

// Leaves each row of the inverse, or of the solutions, times its pivot. Those are the columns from
// n to `width`, if there are any.
void eliminate_sheet(uint n, uint width, uint stride, SHEET T* a, SHEET T* pivots,
                     SHEET T* multipliers, SHEET uint* origins) {
  const bool inverting = width == n;
  SHARE(i, 0, n) origins[i] = i;
  SYNC;

  for (uint k = 0; k < n; ++k) {
    uint best = k;
    double most = -1;
    for (uint i = k; i < n; ++i) {
      const double size = size_of(a[i * stride + k]);
      best = size > most ? i : best;
      most = fmax(most, size);
    }
    const T pivot = a[best * stride + k];
    SHARE(i, inverting ? 0 : k, n) {
      multipliers[i] = i == k ? (T)0 : over(a[(i == best ? k : i) * stride + k], pivot);
    }
    SYNC;
    if (MEMBER == 0) {
      pivots[k] = pivot;
      const uint origin = origins[best];
      origins[best] = origins[k];
      origins[k] = origin;
    }
    // Each member keeps to its own columns, so the exchange and the update need no barrier between.
    SHARE(j, inverting ? 0 : k + 1, width) {
      const T lower = a[best * stride + j];
      a[best * stride + j] = a[k * stride + j];
      a[k * stride + j] = j == k ? ONE : lower;
    }
#if TEAM > 1
    SHARE(j, inverting ? 0 : k + 1, width) {
      const T head = a[k * stride + j];
      for (uint i = inverting ? 0 : k + 1; i < n; ++i) {
        if (i != k)
          a[i * stride + j] = (j == k ? (T)0 : a[i * stride + j]) - times(multipliers[i], head);
      }
    }
#else
    for (uint i = inverting ? 0 : k + 1; i < n; ++i) {
      if (i == k) continue;
      SHEET T* const row = a + (ulong)i * stride;
      SHEET const T* const heads = a + (ulong)k * stride;
      const T multiplier = multipliers[i];
      row[k] = 0;
      for (ulong j = inverting ? 0 : k + 1; j < width; ++j) row[j] -= times(multiplier, heads[j]);
    }
#endif
    SYNC;
  }

  for (uint k = inverting ? 0 : n; k-- > 0;) {
    SHARE(cell, 0, k * (width - n)) {
      const uint j = n + cell % (width - n);
      SHEET T* const row = a + cell / (width - n) * stride;
      row[j] -= times(row[k], over(a[k * stride + j], pivots[k]));
    }
    SYNC;
  }
}

// Returns the factor by which a row is multiplied in the second pass.
double equilibration(double row_size, double largest) {
  return fmin(scale_for(row_size) / scale_for(clamp(largest, 1.0, 0x1p800)), 0x1p1023);
}

// One term of the condition, for an element x of the inverse. It is NaN if that has overflowed.
double condition_term(T element, T x) {
  const T term = times(element, x);
  const double size = COMPLEX ? sqrt(squared(WIDENED(term))) : size_of(term);
  return is_finite(x) ? fmin(size, WORST_CONDITION) : NAN;
}

kernel void eliminate(ulong first, uint n, uint columns, uint stride, global const T* matrices,
                      global const T* sides, SHEET T* sheets, global T* results,
                      global uchar* statuses) {
  local double votes[TEAM];
  const uint result_size = n * (columns == 0 ? n : columns);
  global const T* const matrix = matrices + (first + OWN) * n * n;
  global const T* const side = sides + (first + OWN) * n * columns;
  global T* const result = results + (first + OWN) * result_size;
#ifdef IN_LOCAL
  SHEET T* const a = sheets;
#else
  SHEET T* const a = sheets + OWN * (n * stride + 4 * n);
#endif
  SHEET T* const pivots = a + n * stride;
  SHEET T* const multipliers = pivots + n;
  SHEET uint* const origins = (SHEET uint*)(multipliers + n);
  SHEET double* const row_sizes = (SHEET double*)(multipliers + 2 * n);

  const double largest = largest_in((global const double*)matrix, PARTS * n * n, votes);
  const double largest_side = largest_in((global const double*)side, PARTS * n * columns, votes);
  const bool finite = !isinf(largest) && !isinf(largest_side);
  SHARE(i, 0, n) {
    double size = 0;
    for (uint j = 0; j < n; ++j) size = fmax(size, size_of(matrix[i * n + j]));
    row_sizes[i] = fmin(size, DBL_MAX);
  }
  SYNC;

  bool singular = false;
  bool overflows = false;
  // A matrix that may be singular takes a second pass, which inverts it with its rows scaled alike
  // and stores no results.
  for (uint pass = 0, passes = 1; pass < passes; ++pass) {
    const bool inverting = columns == 0 || pass > 0;
    const uint probe = n + columns;
    const uint width = inverting ? n : probe + 1;
    for (uint i = 0; i < n; ++i) {
      const double scale = pass > 0 ? equilibration(row_sizes[i], largest) : 1;
      SHARE(j, 0, n) a[i * stride + j] = matrix[i * n + j] * scale;
      SHARE(j, n, width) {
        a[i * stride + j] =
            j < probe ? side[i * columns + j - n] : ONE * probe_element(i, row_sizes[i]);
      }
    }
    eliminate_sheet(n, width, stride, a, pivots, multipliers, origins);

    double condition = 0;
    for (uint i = 0; i < n; ++i) {
      const T reciprocal = over(ONE, pivots[i]);
      SHARE(j, 0, inverting ? n : 0) {
        const uint row = origins[j];
        const double scale = pass > 0 ? equilibration(row_sizes[row], largest) : 1;
        const T x = times(a[i * stride + j], reciprocal);
        condition += condition_term(matrix[row * n + i] * scale, x);
        if (pass == 0) result[i * n + row] = x;
      }
      SHARE(j, 0, inverting ? 0 : columns) {
        result[i * columns + j] = over(a[i * stride + n + j], pivots[i]);
      }
      overflows |= pass == 0 && !is_finite(pivots[i]);
    }
    SHARE(j, 0, inverting ? 0 : n) {
      const double unknown = size_of(over(a[j * stride + probe], pivots[j])) / PROBE_SCALE;
      for (uint i = 0; i < n; ++i) condition += size_of(matrix[i * n + j]) / row_sizes[i] * unknown;
    }
    condition = team_sum(condition, votes);

    singular =
        has_negligible_pivot(n, matrix, largest, a, pivots, origins, row_sizes, pass == 0, votes);
    singular |= inverting && condition >= WORST_CONDITION;
    if (finite && !singular && !(condition < SUSPECT_CONDITION)) passes = 2;
  }

  overflows |= isinf(largest_in((global double*)result, PARTS * result_size, votes));
  const uchar status = !finite ? NOT_FINITE : singular ? SINGULAR : overflows ? NOT_FINITE : OK;
  blot_out((global double*)result, status == OK ? 0 : PARTS * result_size);
  if (MEMBER == 0) statuses[first + OWN] = status;
}
