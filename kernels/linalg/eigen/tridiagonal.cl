// Finds the eigenvalues and the basis Z of a Hermitian Hessenberg matrix, which is tridiagonal.

// One work-item sweeps the tridiagonal matrix, whose diagonal and the elements beside it are the
// two parts of `values`. It leaves the rotations in `work`, for the whole team to apply.
HELPER void sweep(Sheet s, uint first, uint last) {
  global Complex* const t = s.values;
  const double gap = (t[last - 1].x - t[last].x) / 2;
  const double corner = t[last - 1].y * t[last - 1].y;
  double x = t[first].x - (t[last].x - corner / (gap + copysign(sqrt(gap * gap + corner), gap)));
  double bulge = t[first].y;
  if (first > 0) t[first - 1].y = 0;
  for (uint k = first; k < last; ++k) {
    const Rotation by = zeroing((Complex)(x, 0), (Complex)(bulge, 0));
    const double c = by.a.x;
    const double sine = by.b.x;
    if (k > first) t[k - 1].y = by.length;
    const double mix = sine * (t[k + 1].x - t[k].x) + 2 * c * t[k].y;
    x = c * mix - t[k].y;
    t[k] = (Complex)(t[k].x + sine * mix, x);
    bulge = sine * t[k + 1].y;
    t[k + 1] = (Complex)(t[k + 1].x - sine * mix, t[k + 1].y * (k + 1 < last ? c : 1));
    s.work[k] = (Complex)(c, sine);
  }
}

HELPER bool splits_after(global const Complex* t) {
  return !(fabs(t[0].y) > DBL_EPSILON / 2 * fmax(fabs(t[0].x) + fabs(t[1].x), 1.0));
}

// Makes the tridiagonal matrix real, in one phase.
KERNEL extract(PHASED) {
  const Sheet s = SHEET(groups);
  SHARE(k, 0, s.n) {
    s.values[k] = (Complex)(A(k, k).x, k + 1 < s.n ? hypot(A(k + 1, k).x, A(k + 1, k).y) : 0);
  }
  SHARE(j, 0, VECTORS * s.n) {
    Complex phase = (Complex)(1, 0);
    for (uint k = 1; k < s.n; ++k) {
      phase = phase_of(complex_times(phase, phase_of(A(k, k - 1))));
      Z(k, j) = complex_times(Z(k, j), phase);
    }
  }
}

HELPER void rotate_basis(Sheet s, uint begin, uint stop) {
  SHARE(j, 0, VECTORS * s.n) {
    for (uint k = begin; k < stop; ++k) {
      const Complex x = Z(k, j);
      const Complex y = Z(k + 1, j);
      Z(k, j) = s.work[k].x * x + s.work[k].y * y;
      Z(k + 1, j) = s.work[k].x * y - s.work[k].y * x;
    }
  }
}

// The budget counts the rotations of the basis.
KERNEL iterate(BUDGETED, uint most_sweeps) {
  const Sheet s = SHEET(1);
  Iteration at = s.progress->iteration;
  for (uint left = budget; left > 0 && goes_on(at, most_sweeps);) {
    const uint last = at.end - 1;
    const bool fresh = at.row == 0;
    if (fresh) at.first = last;
    while (fresh && at.first > 0 && !splits_after(s.values + at.first - 1)) --at.first;
    const bool done = at.first == last;
    SYNC;
    if (LEADER && fresh && !done) sweep(s, at.first, last);
    SYNC;
    const uint begin = fresh ? at.first : at.row;
    const uint stop = min(last, begin + left);
    rotate_basis(s, begin, stop);
    left -= max(stop - begin, 1U);
    at.row = stop == last ? 0 : stop;
    at.sweeps += !done && stop == last;
    at.end -= done;
  }
  SYNC;
  keep_place(s, at, most_sweeps, unfinished);
}
