// Forward and back substitution, in place in `results`. The unknowns are numbered in the order in
// which they are found, so from the last row for an upper triangle. A system is one right-hand side
// of one matrix. In each kernel, only the first `items` work-items have work to do.

#define ARGUMENTS \
  ulong items, uint n, uint columns, uint kind, global const T *matrices, global T *results

#define UPPER ((kind & 1) != 0)
#define UNIT_DIAGONAL ((kind & 2) != 0)
#define BY_COLUMNS ((kind & 4) != 0)
#define PACKED ((kind & 8) != 0)

T element(global const T* matrices, ulong matrix, uint n, uint kind, uint row, uint column) {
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

kernel void copy_sides(ARGUMENTS, global const T* sides) {
  if (get_global_id(0) < items) results[get_global_id(0)] = sides[get_global_id(0)];
}

// A work-item for each system.
kernel void solve_block(ARGUMENTS, uint begin, uint end) {
  const ulong system = get_global_id(0);
  if (system >= items) return;
  for (uint i = begin; i < end; ++i) {
    T x = X(i);
    for (uint j = begin; j < i; ++j) x -= times(A(i, j), X(j));
    X(i) = UNIT_DIAGONAL ? x : over(x, A(i, i));
  }
}

// A work-item for each row after the block.
kernel void subtract_columns(ARGUMENTS, uint begin, uint end) {
  if (get_global_id(0) >= items) return;
  const ulong system = get_global_id(0) / (n - end);
  const uint i = end + get_global_id(0) % (n - end);
  T sum = 0;
  for (uint j = begin; j < end; ++j) sum += times(A(i, j), X(j));
  X(i) -= sum;
}

// A team for each row of the block.
kernel void subtract_dots(ARGUMENTS, uint begin, uint end) {
  local T sums[TEAM];
  const ulong system = OWN / (end - begin);
  const uint i = begin + OWN % (end - begin);
  T sum = 0;
  SHARE(j, 0, begin) sum += times(A(i, j), X(j));
  sums[MEMBER] = sum;
  SYNC;
  if (MEMBER > 0) return;
  for (uint member = 1; member < TEAM; ++member) sum += sums[member];
  X(i) -= sum;
}

// A team for each matrix.
kernel void conclude(ARGUMENTS, global uchar* statuses) {
  local double votes[TEAM];
  const ulong matrix = OWN;
  global double* const result = (global double*)(results + matrix * n * columns);
  bool zero = false;
  bool wild = false;
  SHARE(i, 0, UNIT_DIAGONAL ? 0 : n) {
    const T diagonal = element(matrices, matrix, n, kind, i, i);
    zero |= size_of(diagonal) == 0;
    wild |= !is_finite(diagonal);
  }
  const double worst = team_max(zero ? 2 : wild, votes);
  const double largest = largest_in(result, PARTS * n * columns, votes);
  const uchar status = worst == 2 ? SINGULAR : worst == 1 || isinf(largest) ? NOT_FINITE : OK;
  blot_out(result, status == OK ? 0 : PARTS * n * columns);
  if (MEMBER == 0) statuses[matrix] = status;
}
