// A work-item for each element. The user's `generate` stands before this.

kernel void fill(ulong elements, ulong first, uint rows, uint columns, global const double* given,
                 global REAL* batch) {
  const ulong i = get_global_id(0);
  if (i >= elements) return;
  double re = 0;
  double im = 0;
  generate(first + i / columns / rows, i / columns % rows, i % columns, given, &re, &im);
  batch[i * (COMPLEX + 1)] = (REAL)re;
  if (COMPLEX) batch[2 * i + 1] = (REAL)im;
}
