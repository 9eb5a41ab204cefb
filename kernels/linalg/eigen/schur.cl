// Reduces a Hessenberg matrix to a triangular one, and finds its eigenvalues and the basis Z.

HELPER void rotate_pair(Complex a, Complex b, global Complex* first, global Complex* second) {
  const Complex x = *first;
  const Complex y = *second;
  *first = complex_times(conjugate(a), x) + complex_times(conjugate(b), y);
  *second = complex_times(a, y) - complex_times(b, x);
}

// These rotate rows k and k + 1 from column `left` to `right`, and the same two columns from row
// `top` to `bottom`.
HELPER void rotate_rows(Sheet s, Rotation by, uint k, uint left, uint right) {
  SHARE(j, left, right) rotate_pair(by.a, by.b, &A(k, j), &A(k + 1, j));
  SHARE(j, 0, VECTORS * s.n) {
    rotate_pair(conjugate(by.a), conjugate(by.b), &Z(k, j), &Z(k + 1, j));
  }
}

HELPER void rotate_columns(Sheet s, Rotation by, uint k, uint top, uint bottom) {
  SHARE(i, top, bottom) rotate_pair(conjugate(by.a), conjugate(by.b), &A(i, k), &A(i, k + 1));
}

#define SHIFTS (COMPLEX ? 1U : 2U)

typedef struct {
  Complex first, second, lead;
} Pair;

HELPER Complex complex_root(Complex x) {
  const double larger = sqrt((hypot(x.x, x.y) + fabs(x.x)) / 2);
  const double smaller = larger == 0 ? 0 : x.y / (2 * larger);
  return x.x >= 0 ? (Complex)(larger, smaller) : (Complex)(smaller, larger);
}

HELPER Pair pair_at(Sheet s, uint k) {
  const Complex last = A(k + 1, k + 1);
  const Complex gap = (A(k, k) - last) / 2;
  const Complex product = complex_times(A(k, k + 1), A(k + 1, k));
  const Complex root = complex_root(complex_times(gap, gap) + product);
  const Complex lead = gap.x * root.x + gap.y * root.y < 0 ? gap - root : gap + root;
  Pair pair = {last + lead, complex_size(lead) == 0 ? last : last - complex_over(product, lead),
               lead};
  if (!COMPLEX && lead.y != 0) pair.second = conjugate(pair.first);
  return pair;
}

HELPER uint split_above(Sheet s, uint k, uint tries) {
  const double least = tries < 15 ? 1e-100 : DBL_EPSILON;
  for (; k > 0; --k) {
    const double neighbours = complex_size(A(k - 1, k - 1)) + complex_size(A(k, k));
    if (!(complex_size(A(k, k - 1)) > fmax(DBL_EPSILON * neighbours, least))) break;
  }
  return k;
}

// The elements of a column that the next rotations fold into the top one. A complex matrix has two.
typedef struct {
  Complex top, middle, bottom;
} Bulge;

HELPER Bulge first_bulge(Sheet s, uint first, uint last, uint tries) {
  Complex shift = pair_at(s, last - 1).second;
  if (tries % 10 == 0) {
    shift = A(last, last) + (Complex)(0.75, 0.66) * (complex_size(A(last, last - 1)) +
                                                     complex_size(A(last - 1, last - 2)));
  }
  const Complex corner = A(first, first) - shift;
  const Complex below = A(first + 1, first);
  const Bulge bulge = {
      COMPLEX ? corner : (Complex)(squared(corner) + A(first, first + 1).x * below.x, 0),
      COMPLEX ? below : below * (corner.x + (A(first + 1, first + 1).x - shift.x)),
      COMPLEX ? (Complex)0 : below * A(first + 2, first + 1).x};
  return bulge;
}

// Chases the bulge from row `begin` to `stop`, in a sweep over the rows `first` to `last`. Only at
// `first` is the bulge not in the matrix itself.
HELPER void chase(Sheet s, uint first, uint last, uint begin, uint stop, Bulge bulge) {
  for (uint k = begin; k < stop; ++k) {
    const uint depth = min(SHIFTS, last - k);
    if (k > first) {
      bulge.top = A(k, k - 1);
      bulge.middle = A(k + 1, k - 1);
      bulge.bottom = A(k + depth, k - 1);
    }
    Complex folded = depth == 2 ? bulge.bottom : bulge.middle;
    for (uint i = depth; i-- > 0;) {
      const Rotation by = zeroing(i == 0 ? bulge.top : bulge.middle, folded);
      folded = (Complex)(by.length, 0);
      SYNC;
      rotate_rows(s, by, k + i, k, VECTORS ? s.n : last + 1);
      SYNC;
      rotate_columns(s, by, k + i, VECTORS ? 0 : first, min(k + SHIFTS + 1, last) + 1);
      SYNC;
    }
    SHARE(i, 0, k > first ? depth + 1 : 0) A(k + i, k - 1) = i == 0 ? folded : (Complex)0;
  }
  SYNC;
}

// The budget counts the rows that sweeps pass.
KERNEL iterate(BUDGETED, uint most_sweeps) {
  const Sheet s = SHEET(1);
  Iteration at = s.progress->iteration;
  for (uint left = s.n > 0 ? budget : 0; left > 0 && goes_on(at, most_sweeps);) {
    const uint last = at.end - 1;
    const bool fresh = at.row == 0;
    if (fresh) at.first = split_above(s, last, at.tries);
    const bool done = at.end - at.first <= 2;
    if (fresh) at.tries = done ? 0 : at.tries + 1;
    Bulge bulge = {(Complex)0, (Complex)0, (Complex)0};
    if (fresh && !done) bulge = first_bulge(s, at.first, last, at.tries);
    SYNC;
    if (LEADER && at.first > 0) A(at.first, at.first - 1) = 0;
    const uint begin = fresh ? at.first : at.row;
    const uint stop = done ? begin : min(last, begin + left);
    chase(s, at.first, last, begin, stop, bulge);
    left -= max(stop - begin, 1U);
    at.row = done || stop == last ? 0 : stop;
    at.sweeps += !done && stop == last;
    at.end = done ? at.first : at.end;
  }
  SYNC;
  keep_place(s, at, most_sweeps, unfinished);
}

// The second half of `work` then marks where the 2 by 2 blocks on the diagonal start.
HELPER void read_eigenvalues(Sheet s) {
  SHARE(k, 0, s.n) {
    const bool starts = k + 1 < s.n && complex_size(A(k + 1, k)) != 0;
    const bool ends = k > 0 && complex_size(A(k, k - 1)) != 0;
    const Pair pair = starts || ends ? pair_at(s, starts ? k : k - 1) : (Pair){A(k, k)};
    s.values[k] = ends && !starts ? pair.second : pair.first;
    s.work[k] = starts ? pair.lead : (Complex)0;
    s.work[s.n + k] = starts ? A(k + 1, k) : (Complex)0;
  }
}

HELPER void remove_block(Sheet s, uint k, bool by_rows) {
  if (s.n == 0 || complex_size(s.work[s.n + k]) == 0) return;
  const Rotation by = zeroing(s.work[k], s.work[s.n + k]);
  by_rows ? rotate_rows(s, by, k, k, s.n) : rotate_columns(s, by, k, 0, k + 2);
}

// Its first phase reads the eigenvalues. If vectors are wanted, it has 2 more for each row but the
// last, which remove the blocks by rotations.
KERNEL triangulate(PHASED) {
  const Sheet s = SHEET(groups);
  EACH_PHASE(phase, phases) {
    phase == 0 ? read_eigenvalues(s) : remove_block(s, (phase - 1) / 2, phase % 2 == 1);
  }
}
