// Reduces a Hessenberg matrix to a triangular one, and finds its eigenvalues and the basis Z.

void rotate(Complex a, Complex b, global Complex* first, global Complex* second) {
  const Complex x = *first;
  const Complex y = *second;
  *first = complex_times(conjugate(a), x) + complex_times(conjugate(b), y);
  *second = complex_times(a, y) - complex_times(b, x);
}

// Rotates rows k and k + 1 from column `left` to `right`, and then columns k and k + 1 from row
// `top` to `bottom`.
void transform(Sheet s, Rotation by, uint k, uint left, uint right, uint top, uint bottom) {
  SYNC;
  SHARE(j, left, right) rotate(by.a, by.b, &A(k, j), &A(k + 1, j));
  SHARE(j, 0, VECTORS * s.n) rotate(conjugate(by.a), conjugate(by.b), &Z(k, j), &Z(k + 1, j));
  SYNC;
  SHARE(i, top, bottom) rotate(conjugate(by.a), conjugate(by.b), &A(i, k), &A(i, k + 1));
  SYNC;
}

#define SHIFTS (COMPLEX ? 1U : 2U)

typedef struct {
  Complex first, second, lead;
} Pair;

Complex complex_root(Complex x) {
  const double larger = sqrt((hypot(x.x, x.y) + fabs(x.x)) / 2);
  const double smaller = larger == 0 ? 0 : x.y / (2 * larger);
  return x.x >= 0 ? (Complex)(larger, smaller) : (Complex)(smaller, larger);
}

Pair pair_at(Sheet s, uint k) {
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

uint split_above(Sheet s, uint k, uint tries) {
  const double least = tries < 15 ? 1e-100 : DBL_EPSILON;
  for (; k > 0; --k) {
    const double neighbours = complex_size(A(k - 1, k - 1)) + complex_size(A(k, k));
    if (!(complex_size(A(k, k - 1)) > fmax(DBL_EPSILON * neighbours, least))) break;
  }
  return k;
}

void first_bulge(Sheet s, uint first, uint last, uint tries, Complex* bulge) {
  Complex shift = pair_at(s, last - 1).second;
  if (tries % 10 == 0) {
    shift = A(last, last) + (Complex)(0.75, 0.66) * (complex_size(A(last, last - 1)) +
                                                     complex_size(A(last - 1, last - 2)));
  }
  const Complex corner = A(first, first) - shift;
  const Complex below = A(first + 1, first);
  bulge[0] = COMPLEX ? corner : (Complex)(squared(corner) + A(first, first + 1).x * below.x, 0);
  bulge[1] = COMPLEX ? below : below * (corner.x + (A(first + 1, first + 1).x - shift.x));
  bulge[2] = COMPLEX ? (Complex)0 : below * A(first + 2, first + 1).x;
}

// Does nothing if `last` is `first`.
void sweep(Sheet s, uint first, uint last, Complex* bulge) {
  for (uint k = first; k < last; ++k) {
    const uint right = VECTORS ? s.n : last + 1;
    const uint bottom = min(k + SHIFTS + 1, last) + 1;
    const uint depth = min(SHIFTS, last - k);
    for (uint i = 0; k > first && i <= depth; ++i) bulge[i] = A(k + i, k - 1);
    for (uint i = depth; i-- > 0;) {
      const Rotation by = zeroing(bulge[i], bulge[i + 1]);
      bulge[i] = (Complex)(by.length, 0);
      transform(s, by, k + i, k, right, VECTORS ? 0 : first, bottom);
    }
    SHARE(i, 0, k > first ? depth + 1 : 0) A(k + i, k - 1) = i == 0 ? bulge[0] : (Complex)0;
  }
  SYNC;
}

kernel void iterate(global Complex* sheets, uint n, uint most_sweeps) {
  const Sheet s = sheet_at(sheets, n, false);
  uint end = s.n;
  for (uint tries = 0, sweeps = 0; end > 0 && sweeps <= most_sweeps;) {
    const uint first = split_above(s, end - 1, tries);
    const bool done = end - first <= 2;
    tries = done ? 0 : tries + 1;
    Complex bulge[3] = {(Complex)0, (Complex)0, (Complex)0};
    if (!done) first_bulge(s, first, end - 1, tries, bulge);
    SYNC;
    if (MEMBER == 0 && first > 0) A(first, first - 1) = 0;
    sweep(s, first, done ? first : end - 1, bulge);
    sweeps += !done;
    end = done ? first : end;
  }
  if (MEMBER == 0 && end > 0) s.progress->status = NOT_CONVERGED;
}

// Reads the eigenvalues from the blocks on the diagonal. If vectors are wanted, it also removes the
// 2 by 2 blocks by rotations. The second half of `work` then marks where those blocks started.
kernel void triangulate(global Complex* sheets, uint n) {
  const Sheet s = sheet_at(sheets, n, false);
  SHARE(k, 0, s.n) {
    const bool starts = k + 1 < s.n && complex_size(A(k + 1, k)) != 0;
    const bool ends = k > 0 && complex_size(A(k, k - 1)) != 0;
    s.values[k] = starts ? pair_at(s, k).first : ends ? pair_at(s, k - 1).second : A(k, k);
    s.work[k] = starts ? pair_at(s, k).lead : (Complex)0;
    s.work[s.n + k] = starts ? A(k + 1, k) : (Complex)0;
  }
  SYNC;
  for (uint k = 0; VECTORS && k + 1 < s.n; ++k) {
    const bool starts = complex_size(s.work[s.n + k]) != 0;
    transform(s, zeroing(s.work[k], s.work[s.n + k]), k, k, starts ? s.n : 0, 0,
              starts ? k + 2 : 0);
  }
}
