// Reduces the user's matrix to Hessenberg form.

// Multiplies in the input's own type. In this stage, a real matrix has no imaginary parts yet.
#define TIMES(a, b) WIDENED(times(NARROWED(a), NARROWED(b)))

void isolate(Sheet s, global const T* matrix) {
  for (uint i = 0; i < s.n; ++i) s.origins[i] = i;
  for (uint begin = 0, end = HERMITIAN ? 0 : s.n, k = 0; k < end;) {
    const uint own = s.origins[k];
    bool row_alone = true;
    bool column_alone = true;
    for (uint i = begin; i < end && (row_alone || column_alone); ++i) {
      row_alone &= i == k || size_of(matrix[own * s.n + s.origins[i]]) == 0;
      column_alone &= i == k || size_of(matrix[s.origins[i] * s.n + own]) == 0;
    }
    const uint to = row_alone ? --end : column_alone ? begin++ : k;
    s.origins[k] = s.origins[to];
    s.origins[to] = own;
    k = row_alone || column_alone ? begin : k + 1;
  }
}

// Does one round of balancing. Returns true if it changed anything.
bool balance(Sheet s) {
  bool changed = false;
  for (uint k = 0; k < s.n; ++k) {
    double row = 0;
    double column = 0;
    for (uint i = 0; i < s.n; ++i) {
      row += complex_size(A(k, i));
      column += complex_size(A(i, k));
    }
    if (row == 0 || column == 0) continue;
    const double weight = ldexp(1.0, (ilogb(row) - ilogb(column)) / 2);
    if (weight == 1 || abs(ilogb(s.weights[k] * weight)) > 400) continue;
    for (uint i = 0; i < s.n; ++i) {
      if (i == k) continue;
      A(k, i) /= weight;
      A(i, k) *= weight;
    }
    s.weights[k] *= weight;
    changed = true;
  }
  return changed;
}

// Only the first attempt balances the matrix. One work-item does that alone, as each step needs the
// one before.
kernel void prepare(global Complex* sheets, uint n, ulong first, uint attempt,
                    global const T* matrices) {
  local double votes[TEAM];
  const Sheet s = sheet_at(sheets, n, attempt == 0);
  global const T* const matrix = matrices + (first + OWN) * n * n;
  if (MEMBER == 0) isolate(s, matrix);
  SYNC;
  bool wild = false;
  double most = 0;
  SHARE(cell, 0, s.n * s.n) {
    const uint i = cell / n;
    const uint j = cell % n;
    const uint from = HERMITIAN && j > i ? j * n + i : s.origins[i] * n + s.origins[j];
    Complex value = WIDENED(matrix[from]);
    if (HERMITIAN && j >= i) value.y *= j > i ? -1 : 0;
    A(i, j) = value;
    if (VECTORS) Z(i, j) = (Complex)(i == j ? 1 : 0, 0);
    wild |= !is_finite(matrix[cell]);
    most = fmax(most, fmax(fabs(value.x), fabs(value.y)));
  }
  most = team_max(wild ? INFINITY : most, votes);
  SHARE(cell, 0, s.n * s.n) s.a[cell] = isinf(most) ? (Complex)0 : s.a[cell] * scale_for(most);
  SHARE(i, 0, s.n) s.weights[i] = 1;
  SYNC;
  const uint most_rounds = HERMITIAN ? 0 : 100;
  uint rounds = 0;
  while (attempt == 0 && MEMBER == 0 && rounds < most_rounds && balance(s)) ++rounds;
  SYNC;
  const double second_scale = scale_for(largest_in((global double*)s.a, 2 * s.n * s.n, votes));
  SHARE(cell, 0, s.n * s.n) s.a[cell] *= second_scale;
  const Progress progress = {scale_for(most), second_scale, rounds, isinf(most) ? NOT_FINITE : OK,
                             0};
  if (MEMBER == 0 && s.n > 0) *s.progress = progress;
}

// Takes u u* from the rows after k, in one column.
void reflect_column(global Complex* column, uint n, uint k, global const Complex* u, double sign) {
  const Complex flip = (Complex)(1, sign);
  Complex sum = 0;
  for (uint i = k + 1; i < n; ++i) sum += TIMES(conjugate(u[i] * flip), column[i * n]);
  for (uint i = k + 1; i < n; ++i) column[i * n] -= TIMES(u[i] * flip, sum);
}

kernel void reduce(global Complex* sheets, uint n) {
  const Sheet s = sheet_at(sheets, n, false);
  global Complex* const u = s.work;
  for (uint k = 0; k + 2 < s.n; ++k) {
    const Complex head = A(k + 1, k);
    double tail = 0;
    for (uint i = k + 2; i < s.n; ++i) tail += squared(A(i, k));
    const double length = sqrt(tail + squared(head));
    const Complex phase = phase_of(head);
    const double modulus = phase.x * head.x + phase.y * head.y;
    const double scale = tail < 1e-280 ? 0 : 1 / sqrt(length * (length + modulus));
    SYNC;
    SHARE(i, k + 1, s.n) {
      u[i] = (i == k + 1 ? head + phase * length : A(i, k)) * scale;
      A(i, k) = i > k + 1 ? (Complex)0 : scale == 0 ? head : -phase * length;
    }
    SYNC;
    SHARE(j, k + 1, s.n) reflect_column(&A(0, j), s.n, k, u, 1);
    SHARE(j, 0, VECTORS * s.n) reflect_column(&Z(0, j), s.n, k, u, -1);
    SYNC;
    SHARE(i, HERMITIAN ? k + 1 : 0, s.n) {
      Complex sum = 0;
      for (uint j = k + 1; j < s.n; ++j) sum += TIMES(A(i, j), u[j]);
      for (uint j = k + 1; j < s.n; ++j) A(i, j) -= TIMES(sum, conjugate(u[j]));
    }
    SYNC;
  }
}
