// Forward and back substitution, in place in `results`. The unknowns are numbered in the order in
// which they are found, so from the last row for an upper triangle. A system is one right-hand side
// of one matrix. In each kernel, only the first `items` work-items have work to do.

#define ARGUMENTS \
  ulong items, uint n, uint columns, uint kind, global const T *matrices, global T *results

#define UPPER ((kind & 1) != 0)
#define UNIT_DIAGONAL ((kind & 2) != 0)
#define BY_COLUMNS ((kind & 4) != 0)
#define PACKED ((kind & 8) != 0)

HELPER T element(global const T* matrices, ulong matrix, uint n, uint kind, uint row, uint column) {
  const uint line = BY_COLUMNS ? column : row;
  const uint place = BY_COLUMNS ? row : column;
  const uint i = UPPER ? n - 1 - line : line;
  const uint j = UPPER ? n - 1 - place : place;
  if (!PACKED) return matrices[matrix * n * n + i * n + j];
  const uint growth = i * (i + 1) / 2;
  return matrices[matrix * (n * (n + 1) / 2) + (UPPER == BY_COLUMNS ? growth : i * n - growth) + j];
}

#define A(row, column) element(matrices, system / columns, n, kind, row, column)
#define X(row) \
  results[(system / columns * n + (UPPER ? n - 1 - (row) : (row))) * columns + system % columns]

KERNEL copy_sides(ARGUMENTS, global const T* sides) {
  if (get_global_id(0) < items) results[get_global_id(0)] = sides[get_global_id(0)];
}

// A work-item for each system.
KERNEL solve_block(ARGUMENTS, uint begin, uint end) {
  const ulong system = get_global_id(0);
  if (system >= items) return;
  for (uint i = begin; i < end; ++i) {
    T x = X(i);
    for (uint j = begin; j < i; ++j) x -= times(A(i, j), X(j));
    X(i) = UNIT_DIAGONAL ? x : over(x, A(i, i));
  }
}

// A work-item for each row after the block.
KERNEL subtract_columns(ARGUMENTS, uint begin, uint end) {
  if (get_global_id(0) >= items) return;
  const ulong system = get_global_id(0) / (n - end);
  const uint i = end + get_global_id(0) % (n - end);
  T sum = 0;
  for (uint j = begin; j < end; ++j) sum += times(A(i, j), X(j));
  X(i) -= sum;
}

// A work-group for each row of the block.
KERNEL subtract_dots(ARGUMENTS, uint begin, uint end) {
  local T sums[TEAM];
  const uint member = get_local_id(0);
  const ulong system = GROUP / (end - begin);
  const uint i = begin + GROUP % (end - begin);
  T sum = 0;
  for (uint j = member; j < begin; j += TEAM) sum += times(A(i, j), X(j));
  sums[member] = sum;
  SYNC;
  if (member > 0) return;
  for (uint other = 1; other < TEAM; ++other) sum += sums[other];
  X(i) -= sum;
}

// A work-item for each row of each matrix. A zero counts for more than a number that is not finite.
KERNEL check_diagonals(ARGUMENTS, global uint* verdicts) {
  if (get_global_id(0) >= items) return;
  const ulong matrix = get_global_id(0) / n;
  const uint i = get_global_id(0) % n;
  const T diagonal = element(matrices, matrix, n, kind, i, i);
  if (size_of(diagonal) == 0) atomic_xchg(verdicts + matrix, SINGULAR);
  if (!is_finite(diagonal)) atomic_cmpxchg(verdicts + matrix, OK, NOT_FINITE);
}
