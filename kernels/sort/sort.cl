// A stable merge sort. In every pass, each work-item writes RUN elements in a row.

#if defined(USER_OPERATOR) && defined(FLOAT_BITS)
bool before(T a, T b) {
  return !isnan(a) && (isnan(b) || USER_OPERATOR(a, b));
}
#elif defined(USER_OPERATOR)
#define before USER_OPERATOR
#elif defined(FLOAT_BITS)
// The FloatKey of sort.h.
#if FLOAT_BITS == 32
uint key(T value) {
  return (as_uint(value) ^ (as_int(value) < 0 ? ~0U : 1U << 31)) - ((1U << 23) - 1);
}
#else
ulong key(T value) {
  return (as_ulong(value) ^ (as_long(value) < 0 ? ~0UL : 1UL << 63)) - ((1UL << 52) - 1);
}
#endif
#define before(a, b) (key(a) < key(b))
#else
#define before(a, b) ((a) < (b))
#endif

// An odd-even transposition sort. Its loops unroll, since the run stays in registers only if its
// indices are constants. The passes stay a loop, or PoCL 7 would never finish compiling it.
kernel void sort_runs(global const T* values, uint size, global T* sorted) {
  const uint first = (uint)get_global_id(0) * RUN;
  if (first >= size) return;
  const uint count = min(size - first, (uint)RUN);
  T run[RUN];
#pragma unroll
  for (uint i = 0; i < RUN; ++i) run[i] = values[first + min(i, count - 1)];
#pragma unroll 1
  for (uint pass = 0; pass < RUN / 2; ++pass) {
#pragma unroll
    for (uint pair = 0; pair < RUN - 1; ++pair) {
      const uint i = pair < RUN / 2 ? 2 * pair : 2 * pair - RUN + 1;
      const T left = run[i];
      const T right = run[i + 1];
      const bool swap = (i + 1 < count) & before(right, left);
      run[i] = swap ? right : left;
      run[i + 1] = swap ? left : right;
    }
  }
#pragma unroll
  for (uint i = 0; i < RUN; ++i) {
    if (i < count) sorted[first + i] = run[i];
  }
}

// Merges each two neighbouring runs of `width`, a power of two.
kernel void merge_runs(global const T* runs, uint size, uint width, global T* merged) {
  const uint first = (uint)get_global_id(0) * RUN;
  if (first >= size) return;
  const uint start = first & ~(2 * width - 1);
  const uint middle = min(start + width, size);
  const uint end = min(middle + width, size);

  // The outputs before `first` are the left run up to i and the right one up to j. Bisect for i.
  const uint both = first + middle;  // i + j
  uint i = max(start, sub_sat(both, end));
  for (uint high = min(first, middle); i < high;) {
    const uint guess = (i + high) / 2;
    if (before(runs[both - guess - 1], runs[guess])) {
      high = guess;
    } else {
      i = guess + 1;
    }
  }
  uint j = both - i;
  for (uint out = first; out < min(first + RUN, end); ++out) {
    const bool right = i == middle || (j < end && before(runs[j], runs[i]));
    merged[out] = runs[right ? j++ : i++];
  }
}
