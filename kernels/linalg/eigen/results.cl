// Computes the results from the eigenvalues, the triangular matrix and Z.

#if HERMITIAN
typedef double Value;
typedef T Component;
#define VALUE(a) ((a).x)
#define AS_COMPLEX(a) ((Complex)((a).x, 0))
#define TO_COMPONENT NARROWED
#define FROM_COMPONENT WIDENED
#else
typedef Complex Value;
typedef Complex Component;
#define VALUE(a) (a)
#define AS_COMPLEX(a) (a)
#define TO_COMPONENT(a) (a)
#define FROM_COMPONENT(a) (a)
#endif

// The second of a real matrix's two conjugate eigenvalues takes its vector from the first.
HELPER bool is_mirrored(Sheet s, uint k) {
  return !COMPLEX && k > 0 && s.values[k].y != 0 && complex_size(s.work[s.n + k - 1]) != 0;
}

// Sets row i of column `to` of X, which becomes the triangular matrix's eigenvector for eigenvalue
// k.
HELPER void substitute(Sheet s, uint i, uint k, uint to) {
  if (i == k) X(k, to) = (Complex)(1, 0);
  if (i >= k) return;
  const double least_gap = fmax(DBL_EPSILON * complex_size(s.values[k]), 1e-150);
  Complex sum = 0;
  for (uint j = i + 1; j <= k; ++j) sum -= complex_times(A(i, j), X(j, to));
  const Complex gap = s.values[i] - s.values[k];
  X(i, to) = complex_over(sum, complex_size(gap) < least_gap ? (Complex)(least_gap, 0) : gap);
  if (!(complex_size(X(i, to)) > 1e100)) return;
  const double scale = scale_for(complex_size(X(i, to)));
  for (uint j = i; j <= k; ++j) X(j, to) *= scale;
}

HELPER void normalise(global Component* column, uint n) {
  double scale = 0;
  for (uint i = 0; i < n; ++i) scale = fmax(scale, complex_size(FROM_COMPONENT(column[i * n])));
  scale = scale_for(scale);
  double sum = 0;
  double most = 0;
  for (uint i = 0; i < n; ++i) {
    column[i * n] *= scale;
    sum += squared(FROM_COMPONENT(column[i * n]));
    most = fmax(most, squared(FROM_COMPONENT(column[i * n])));
  }
  uint lead = 0;
  while (lead + 1 < n && squared(FROM_COMPONENT(column[lead * n])) < most * (1 - 1e-9)) ++lead;
  const Complex factor = conjugate(phase_of(FROM_COMPONENT(column[lead * n]))) / sqrt(sum);
  for (uint i = 0; i < n; ++i) {
    Complex value = complex_times(FROM_COMPONENT(column[i * n]), factor);
    value.y = i == lead ? 0 : value.y;
    column[i * n] = TO_COMPONENT(value);
  }
}

// Does one phase of the vector for eigenvalue k.
HELPER void store_vector(Sheet s, uint phase, uint k, global Component* column) {
#if HERMITIAN
  for (uint i = 0; i < s.n; ++i) column[i * s.n] = NARROWED(Z(k, i));
  normalise(column, s.n);
#else
  const bool mirrored = is_mirrored(s, k);
  const uint source = mirrored ? k - 1 : k;
  if (is_within(&phase, s.n)) {
    substitute(s, s.n - 1 - phase, source, k);
  } else if (is_within(&phase, s.n)) {
    Complex sum = 0;
    for (uint j = 0; j <= source; ++j) sum += complex_times(X(j, k), Z(j, phase));
    column[s.origins[phase] * s.n] = sum * s.weights[phase];
  } else {
    const bool real = !COMPLEX && s.values[k].y == 0;
    normalise(column, s.n);
    for (uint i = 0; (real || mirrored) && i < s.n; ++i) {
      column[i * s.n].y = real ? 0 : -column[i * s.n].y;
    }
    if (real) normalise(column, s.n);
  }
#endif
}

HELPER uint rank_of(Sheet s, uint k) {
  const Complex own = AS_COMPLEX(s.values[k]);
  const double key = fma(0x1p-20, own.y, own.x);
  uint rank = 0;
  for (uint i = 0; i < s.n; ++i) {
    const Complex other = AS_COMPLEX(s.values[i]);
    const double other_key = fma(0x1p-20, other.y, other.x);
    rank += other_key != key ? other_key < key : other.y != own.y ? other.y < own.y : i < k;
  }
  return rank;
}

// Each member takes one eigenvalue at a time. The first phase stores the values. The vectors take
// one more if the matrix is Hermitian, and otherwise 2 n + 1.
KERNEL store(PHASED, global Value* values, global Component* vectors) {
  const Sheet s = SHEET(groups);
  const uint count = *s.verdict == OK ? s.n : 0;
  EACH_PHASE(phase, phases) {
    SHARE(k, 0, count) {
      if (phase == 0) {
        s.ranks[k] = rank_of(s, k);
        values[s.number * n + s.ranks[k]] =
            VALUE(s.values[k]) / s.progress->scales[1] / s.progress->scales[0];
      } else if (VECTORS) {
        store_vector(s, phase - 1, k, vectors + s.number * n * n + s.ranks[k]);
      }
    }
  }
}

#if VECTORS && !HERMITIAN
// Adds row i to each column's sums of the sizes of A V - V L, of A, and of V. They are kept in
// `work`.
HELPER void add_residuals(Sheet s, uint i, global const T* matrix, global const Complex* values,
                   global const Complex* vectors) {
  const uint n = s.n;
  const double scale = s.progress->scales[0];
  SHARE(j, 0, n) {
    Complex sum = -complex_times(vectors[i * n + j], values[j] * scale);
    for (uint k = 0; k < n; ++k) {
      sum += complex_times(WIDENED(matrix[i * n + k] * scale), vectors[k * n + j]);
    }
    const double3 sizes = sqrt((double3)(squared(sum), squared(WIDENED(matrix[i * n + j] * scale)),
                                         squared(vectors[i * n + j])));
    vstore3(i == 0 ? sizes : sizes + vload3(j, (global double*)s.work), j, (global double*)s.work);
  }
}

// Whether the residual is at most 10 |A| |V| epsilon.
HELPER bool has_small_residual(Sheet s) {
  double3 most = 0;
  for (uint j = 0; j < s.n; ++j) {
    const double3 sums = vload3(j, (global double*)s.work);
    if (isnan(sums.x)) return false;
    most = fmax(most, sums);
  }
  return most.x <= 10 * DBL_EPSILON * most.y * most.z;
}

// Marks a matrix as settled, unless balancing may have spoilt its vectors. It has n + 1 phases.
KERNEL judge(PHASED, global const T* matrices, global const Complex* values,
             global const Complex* vectors) {
  const Sheet s = SHEET(groups);
  const bool balanced = s.progress->balancing.rounds > 0;
  const bool stored = *s.verdict == OK;
  EACH_PHASE(phase, phases) {
    if (phase < n && balanced && stored) {
      add_residuals(s, phase, matrices + s.number * n * n, values + s.number * n,
                    vectors + s.number * n * n);
    } else if (phase == n && LEADER) {
      s.progress->settled = !balanced || (stored && has_small_residual(s));
    }
  }
}
#endif
