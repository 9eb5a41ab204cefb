// Gaussian elimination with partial pivoting. With no right-hand sides it inverts in place, as the
// CPU's variants do. A sheet has n rows of `stride`, and then four arrays of n.

#ifdef IN_LOCAL
#define SHEET local
#else
#define SHEET global
#endif

// As on the CPU. `origins` says where each pivot's row was at first. It overwrites the sheet `a`.
bool is_singular(uint n, global const T* matrix, double largest, SHEET T* a, SHEET const T* pivots,
                 SHEET const uint* origins, SHEET double* row_sizes, local double* votes) {
  const double noise = n * DBL_EPSILON;
  double smallest = INFINITY;
  for (uint k = 0; k < n; ++k) smallest = fmin(smallest, size_of(pivots[k]));
  const uint suspects = smallest == 0 || smallest > 4 * noise * largest ? 0 : n;
  SYNC;
  SHARE(i, 0, suspects) {
    row_sizes[i] = 0;
    for (uint j = 0; j < n; ++j) {
      row_sizes[i] = fmax(row_sizes[i], size_of(matrix[i * n + j]));
      a[i * n + j] = matrix[origins[i] * n + j];
    }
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

kernel void eliminate(ulong first, uint n, uint columns, uint stride, global const T* matrices,
                      global const T* sides, SHEET T* sheets, global T* results,
                      global uchar* statuses) {
  local double votes[TEAM];
  const bool inverting = columns == 0;
  const uint width = n + columns;
  const uint result_size = n * (inverting ? n : columns);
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
  for (uint i = 0; i < n; ++i) {
    SHARE(j, 0, width) a[i * stride + j] = j < n ? matrix[i * n + j] : side[i * columns + j - n];
  }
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
    SHARE(cell, 0, k * columns) {
      const uint j = n + cell % columns;
      SHEET T* const row = a + cell / columns * stride;
      row[j] -= times(row[k], over(a[k * stride + j], pivots[k]));
    }
    SYNC;
  }
  for (uint i = 0; i < n; ++i) {
    const T reciprocal = over(ONE, pivots[i]);
    SHARE(j, 0, inverting ? n : 0)
    result[i * n + origins[j]] = times(a[i * stride + j], reciprocal);
    SHARE(j, 0, columns) result[i * columns + j] = over(a[i * stride + n + j], pivots[i]);
  }

  const bool singular = is_singular(n, matrix, largest, a, pivots, origins, row_sizes, votes);
  const double largest_result = largest_in((global double*)result, PARTS * result_size, votes);
  bool overflows = isinf(largest_result);
  for (uint k = 0; k < n; ++k) overflows |= !is_finite(pivots[k]);
  uchar status = singular ? SINGULAR : overflows ? NOT_FINITE : OK;
  if (isinf(largest) || isinf(largest_side)) status = NOT_FINITE;
  blot_out((global double*)result, status == OK ? 0 : PARTS * result_size);
  if (MEMBER == 0) statuses[first + OWN] = status;
}
