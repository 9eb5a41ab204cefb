// Each work-group makes a square tile of c, and each of its SIDE by SIDE work-items keeps RUN by
// RUN sums in registers. A work-item's columns are SIDE apart, so that neighbours' accesses
// coalesce.

#define SIDE (ITEMS == 64 ? 8 : 16)
#define TILE (SIDE * RUN)
#define DEPTH 8

// Adds to c the terms from `begin` to `end`, which is a multiple of DEPTH or else `inner`.
kernel void multiply_tiles(uint rows, uint inner, uint columns, uint begin, uint end,
                           global const T* a, global const T* b, global T* c) {
  local T a_part[DEPTH][TILE + 1];
  local T b_part[DEPTH][TILE];
  const uint item = get_local_id(0);
  const uint tile = get_global_id(0) / ITEMS;
  const uint tiles_across = (columns + TILE - 1) / TILE;
  const uint top = tile / tiles_across * TILE;
  const uint left = tile % tiles_across * TILE;
  const uint y = item / SIDE;
  const uint x = item % SIDE;

  T sums[RUN][RUN] = {{0}};
  for (uint first = begin; first < end; first += DEPTH) {
    for (uint n = item; n < DEPTH * TILE; n += ITEMS) {
      const uint row = top + n / DEPTH;
      const uint a_k = first + n % DEPTH;
      a_part[n % DEPTH][n / DEPTH] = row < rows && a_k < inner ? a[row * inner + a_k] : 0;
      const uint column = left + n % TILE;
      const uint b_k = first + n / TILE;
      b_part[n / TILE][n % TILE] = column < columns && b_k < inner ? b[b_k * columns + column] : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint k = 0; k < DEPTH; ++k) {
      for (uint i = 0; i < RUN; ++i) {
        for (uint j = 0; j < RUN; ++j) {
          sums[i][j] += a_part[k][y + i * SIDE] * b_part[k][x + j * SIDE];
        }
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (uint i = 0; i < RUN; ++i) {
    for (uint j = 0; j < RUN; ++j) {
      const uint row = top + y + i * SIDE;
      const uint column = left + x + j * SIDE;
      if (row >= rows || column >= columns) continue;
      global T* const sum = &c[row * columns + column];
      *sum = begin > 0 ? *sum + sums[i][j] : sums[i][j];
    }
  }
}
