// Reduces the user's matrix to Hessenberg form.

// Multiplies in the input's own type. In this stage, a real matrix has no imaginary parts yet.
#define TIMES(a, b) WIDENED(times(NARROWED(a), NARROWED(b)))

KERNEL begin(PHASED) {
  const Sheet s = SHEET(groups);
  SHARE(i, 0, s.n) {
    s.origins[i] = i;
    s.weights[i] = 1;
  }
  if (!LEADER || s.n == 0) return;
  const Isolation isolation = {0, n, 0};
  const Balancing balancing = {0, 0, 0, 0};
  const Iteration iteration = {0, n, 0, 0, 0};
  s.progress->isolation = isolation;
  s.progress->balancing = balancing;
  s.progress->iteration = iteration;
  *s.verdict = OK;
}

// The leader does this alone, as each step needs the one before. The budget counts elements.
KERNEL isolate(BUDGETED, global const T* matrices) {
  const Sheet s = SHEET(1);
  if (!LEADER || s.n == 0) return;
  global const T* const matrix = matrices + s.number * n * n;
  Isolation at = s.progress->isolation;
  for (uint spent = 0; at.k < at.end && spent < budget;) {
    const uint own = s.origins[at.k];
    bool row_alone = true;
    bool column_alone = true;
    for (uint i = at.begin; i < at.end && (row_alone || column_alone); ++i, ++spent) {
      row_alone &= i == at.k || size_of(matrix[own * n + s.origins[i]]) == 0;
      column_alone &= i == at.k || size_of(matrix[s.origins[i] * n + own]) == 0;
    }
    const uint to = row_alone ? --at.end : column_alone ? at.begin++ : at.k;
    s.origins[at.k] = s.origins[to];
    s.origins[to] = own;
    at.k = row_alone || column_alone ? at.begin : at.k + 1;
  }
  s.progress->isolation = at;
  if (at.k < at.end) atomic_xchg(unfinished, 1);
}

// Brings the largest number near 1, in three phases. A matrix that is not finite becomes zeros.
HELPER void rescale(Sheet s, uint phase, uint which) {
  if (phase == 0) {
    SHARE(j, 0, s.n) {
      double largest = 0;
      for (uint i = 0; i < s.n; ++i) largest = fmax(largest, largest_part(A(i, j)));
      s.work[j] = (Complex)(largest, 0);
    }
  } else if (phase == 1) {
    if (!LEADER || s.n == 0) return;
    double largest = 0;
    for (uint j = 0; j < s.n; ++j) largest = fmax(largest, s.work[j].x);
    s.progress->scales[which] = scale_for(largest);
    if (isinf(largest)) *s.verdict = NOT_FINITE;
  } else {
    const bool finite = *s.verdict == OK;
    const double scale = s.progress->scales[which];
    SHARE(cell, 0, s.n * s.n) s.a[cell] = finite ? s.a[cell] * scale : (Complex)0;
  }
}

HELPER void copy_matrix(Sheet s, global const T* matrix) {
  SHARE(cell, 0, s.n * s.n) {
    const uint i = cell / s.n;
    const uint j = cell % s.n;
    const uint from = HERMITIAN && j > i ? j * s.n + i : s.origins[i] * s.n + s.origins[j];
    Complex value = WIDENED(matrix[from]);
    if (HERMITIAN && j >= i) value.y = j > i ? -value.y : 0;
    A(i, j) = is_finite(matrix[cell]) ? value : (Complex)INFINITY;
    if (VECTORS) Z(i, j) = (Complex)(i == j ? 1 : 0, 0);
  }
}

// It has 4 phases.
KERNEL load(PHASED, global const T* matrices) {
  const Sheet s = SHEET(groups);
  EACH_PHASE(phase, phases) {
    phase == 0 ? copy_matrix(s, matrices + s.number * n * n) : rescale(s, phase - 1, 0);
  }
}

// Returns true if it changed anything.
HELPER bool balance_at(Sheet s, uint k) {
  double row = 0;
  double column = 0;
  for (uint i = 0; i < s.n; ++i) {
    row += complex_size(A(k, i));
    column += complex_size(A(i, k));
  }
  if (row == 0 || column == 0) return false;
  const double weight = ldexp(1.0, (ilogb(row) - ilogb(column)) / 2);
  if (weight == 1 || abs(ilogb(s.weights[k] * weight)) > 400) return false;
  for (uint i = 0; i < s.n; ++i) {
    if (i == k) continue;
    A(k, i) /= weight;
    A(i, k) *= weight;
  }
  s.weights[k] *= weight;
  return true;
}

// It goes round the rows until nothing changes. As in isolate(), the leader is alone.
KERNEL balance(BUDGETED) {
  const Sheet s = SHEET(1);
  if (!LEADER) return;
  Balancing at = s.progress->balancing;
  for (uint spent = 0; !at.over && spent < budget; spent += 2 * n) {
    at.changed |= balance_at(s, at.k);
    if (++at.k < n) continue;
    at.rounds += at.changed;
    at.over = !at.changed || at.rounds == 100;
    at.k = at.changed = 0;
  }
  s.progress->balancing = at;
  if (!at.over) atomic_xchg(unfinished, 1);
}

// Finds the vector u of the reflection that clears column k. It goes to `work`, after what is left
// of that column's head.
HELPER void make_reflection(Sheet s, uint k) {
  if (k + 1 + s.team.member >= s.n) return;
  const Complex head = A(k + 1, k);
  double tail = 0;
  for (uint i = k + 2; i < s.n; ++i) tail += squared(A(i, k));
  const double length = sqrt(tail + squared(head));
  const Complex phase = phase_of(head);
  const double modulus = phase.x * head.x + phase.y * head.y;
  const double scale = tail < 1e-280 ? 0 : 1 / sqrt(length * (length + modulus));
  SHARE(i, k + 1, s.n) s.work[i] = (i == k + 1 ? head + phase * length : A(i, k)) * scale;
  if (LEADER) s.work[k] = scale == 0 ? head : -phase * length;
}

// Takes u u* from the rows after k, in one column.
HELPER void reflect_column(global Complex* column, uint n, uint k, global const Complex* u,
                           double sign) {
  const Complex flip = (Complex)(1, sign);
  Complex sum = 0;
  for (uint i = k + 1; i < n; ++i) sum += TIMES(conjugate(u[i] * flip), column[i * n]);
  for (uint i = k + 1; i < n; ++i) column[i * n] -= TIMES(u[i] * flip, sum);
}

HELPER void reflect_from_left(Sheet s, uint k) {
  SHARE(i, k + 1, s.n) A(i, k) = i == k + 1 ? s.work[k] : (Complex)0;
  SHARE(j, k + 1, s.n) reflect_column(&A(0, j), s.n, k, s.work, 1);
  SHARE(j, 0, VECTORS * s.n) reflect_column(&Z(0, j), s.n, k, s.work, -1);
}

// From the right it takes two phases. Only the product with u has to go along the rows, and that
// just reads. The update goes down the columns, so that neighbours write neighbouring elements.
HELPER void multiply_rows(Sheet s, uint k) {
  SHARE(i, HERMITIAN ? k + 1 : 0, s.n) {
    Complex sum = 0;
    for (uint j = k + 1; j < s.n; ++j) sum += TIMES(A(i, j), s.work[j]);
    s.work[s.n + i] = sum;
  }
}

HELPER void reflect_from_right(Sheet s, uint k) {
  SHARE(j, k + 1, s.n) {
    const Complex factor = conjugate(s.work[j]);
    for (uint i = HERMITIAN ? k + 1 : 0; i < s.n; ++i) A(i, j) -= TIMES(s.work[s.n + i], factor);
  }
}

// It has 3 phases, and 4 more for each column but the last two.
KERNEL reduce(PHASED) {
  const Sheet s = SHEET(groups);
  EACH_PHASE(number, phases) {
    uint phase = number;
    if (is_within(&phase, 3)) {
      rescale(s, phase, 1);
    } else if (phase % 4 < 2) {
      phase % 2 == 0 ? make_reflection(s, phase / 4) : reflect_from_left(s, phase / 4);
    } else {
      phase % 2 == 0 ? multiply_rows(s, phase / 4) : reflect_from_right(s, phase / 4);
    }
  }
}
