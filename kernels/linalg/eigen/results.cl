// Computes the results from the eigenvalues, the triangular matrix and Z.

#if HERMITIAN
typedef double Value;
typedef T Component;
#define VALUE(a) ((a).x)
#define TO_COMPONENT NARROWED
#define FROM_COMPONENT WIDENED
#else
typedef Complex Value;
typedef Complex Component;
#define VALUE(a) (a)
#define TO_COMPONENT(a) (a)
#define FROM_COMPONENT(a) (a)
#endif

// Sets column `to` of X to the triangular matrix's eigenvector for eigenvalue k.
void substitute(Sheet s, uint k, uint to) {
  const double least_gap = fmax(DBL_EPSILON * complex_size(s.values[k]), 1e-150);
  X(k, to) = (Complex)(1, 0);
  for (uint i = k; i-- > 0;) {
    Complex sum = 0;
    for (uint j = i + 1; j <= k; ++j) sum -= complex_times(A(i, j), X(j, to));
    const Complex gap = s.values[i] - s.values[k];
    X(i, to) = complex_over(sum, complex_size(gap) < least_gap ? (Complex)(least_gap, 0) : gap);
    if (!(complex_size(X(i, to)) > 1e100)) continue;
    const double scale = scale_for(complex_size(X(i, to)));
    for (uint j = i; j <= k; ++j) X(j, to) *= scale;
  }
}

void normalise(global Component* column, uint n) {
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

void store_vector(Sheet s, uint k, global Component* column) {
#if HERMITIAN
  for (uint i = 0; i < s.n; ++i) column[i * s.n] = NARROWED(Z(k, i));
  normalise(column, s.n);
#else
  const bool real = !COMPLEX && s.values[k].y == 0;
  const bool ends_block = k > 0 && complex_size(s.work[s.n + k - 1]) != 0;
  const bool mirrored = !COMPLEX && s.values[k].y != 0 && ends_block;
  const uint source = mirrored ? k - 1 : k;
  substitute(s, source, k);
  for (uint i = 0; i < s.n; ++i) {
    Complex sum = 0;
    for (uint j = 0; j <= source; ++j) sum += complex_times(X(j, k), Z(j, i));
    column[s.origins[i] * s.n] = sum * s.weights[i];
  }
  normalise(column, s.n);
  for (uint i = 0; (real || mirrored) && i < s.n; ++i) column[i * s.n].y *= real ? 0 : -1;
  if (real) normalise(column, s.n);
#endif
}

uint rank_of(Sheet s, uint k) {
  const Complex own = s.values[k];
  const double key = fma(0x1p-20, own.y, own.x);
  uint rank = 0;
  for (uint i = 0; i < s.n; ++i) {
    const Complex other = s.values[i];
    const double other_key = fma(0x1p-20, other.y, other.x);
    rank += other_key != key ? other_key < key : other.y != own.y ? other.y < own.y : i < k;
  }
  return rank;
}

// Each work-item of the team takes one eigenvalue at a time, with its vector.
kernel void store(global Complex* sheets, uint n, ulong first, global Value* values,
                  global Component* vectors) {
  const Sheet s = sheet_at(sheets, n, false);
  const Progress progress = *s.progress;
  SHARE(k, 0, progress.status == OK ? s.n : 0) {
    const uint rank = rank_of(s, k);
    values[(first + OWN) * n + rank] =
        VALUE(s.values[k]) / progress.second_scale / progress.first_scale;
    if (VECTORS) store_vector(s, k, vectors + (first + OWN) * n * n + rank);
  }
}

#if VECTORS && !HERMITIAN
// Marks a matrix as settled, unless it was balanced and its residual |A V - V L| is over 10 |A| |V|
// epsilon.
kernel void judge(global Complex* sheets, uint n, ulong first, global const T* matrices,
                  global const Complex* all_values, global const Complex* all_vectors) {
  local double votes[TEAM];
  global Progress* const progress = sheet_at(sheets, n, true).progress;
  global const T* const matrix = matrices + (first + OWN) * n * n;
  global const Complex* const vectors = all_vectors + (first + OWN) * n * n;
  const double scale = progress->first_scale;
  double3 most = 0;
  SHARE(j, 0, progress->balanced && progress->status == OK ? n : 0) {
    double3 sums = 0;
    for (uint i = 0; i < n; ++i) {
      Complex sum = -complex_times(vectors[i * n + j], all_values[(first + OWN) * n + j] * scale);
      for (uint k = 0; k < n; ++k) {
        sum += complex_times(WIDENED(matrix[i * n + k] * scale), vectors[k * n + j]);
      }
      sums += sqrt((double3)(squared(sum), squared(WIDENED(matrix[i * n + j] * scale)),
                             squared(vectors[i * n + j])));
    }
    most = isnan(sums.x) ? (double3)(INFINITY, 1, 1) : fmax(most, sums);
  }
  const double misfit = team_max(most.x, votes);
  const double allowed = 10 * DBL_EPSILON * team_max(most.y, votes) * team_max(most.z, votes);
  if (MEMBER == 0)
    progress->settled = !progress->balanced || (progress->status == OK && misfit <= allowed);
}
#endif

kernel void conclude(global Complex* sheets, uint n, ulong first, global double* all_values,
                     global double* all_vectors, global uchar* statuses) {
  local double votes[TEAM];
  const uint value_parts = n * sizeof(Value) / sizeof(double);
  const uint vector_parts = VECTORS * n * n * sizeof(Component) / sizeof(double);
  global double* const values = all_values + (first + OWN) * value_parts;
  global double* const vectors = all_vectors + (first + OWN) * vector_parts;
  uchar status = sheet_at(sheets, n, true).progress->status;
  const double largest_value = largest_in(values, status == OK ? value_parts : 0, votes);
  const double largest_vector = largest_in(vectors, status == OK ? vector_parts : 0, votes);
  if (isinf(largest_value) || isinf(largest_vector)) status = NOT_FINITE;
  blot_out(values, status == OK ? 0 : value_parts);
  blot_out(vectors, status == OK ? 0 : vector_parts);
  if (MEMBER == 0) statuses[first + OWN] = status;
}
