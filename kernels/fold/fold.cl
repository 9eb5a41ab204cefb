// Scans and reductions in tiles, one for each work-group. Operands keep their order, and no neutral
// element is needed.

#ifdef USER_OPERATOR
#define combine USER_OPERATOR
#else
#define combine(a, b) ((a) + (b))
#endif

#define TILE (ITEMS * RUN)

uint tile_number(void) {
  return (uint)get_global_id(0) / ITEMS;
}

// Leaves in `tile` the scan of each work-item's run, and in `totals` that of the runs' totals. RUN
// is odd, which keeps the work-items off each other's banks.
void scan_runs(global const T* values, uint count, local T* tile, local T* totals) {
  const uint item = get_local_id(0);
  for (uint i = item; i < count; i += ITEMS) tile[i] = values[i];
  barrier(CLK_LOCAL_MEM_FENCE);

  const uint first = item * RUN;
  T total = 0;
  if (first < count) {
    total = tile[first];
    for (uint i = first + 1; i < min(first + RUN, count); ++i) {
      tile[i] = total = combine(total, tile[i]);
    }
  }
  totals[item] = total;
  barrier(CLK_LOCAL_MEM_FENCE);

  for (uint step = 1; step < ITEMS; step *= 2) {
    if (item >= step && first < count) total = combine(totals[item - step], total);
    barrier(CLK_LOCAL_MEM_FENCE);
    totals[item] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

kernel void reduce_tiles(global const T* values, uint size, global T* tile_totals) {
  local T tile[TILE];
  local T totals[ITEMS];
  const uint first = tile_number() * TILE;
  const uint count = min(size - first, (uint)TILE);
  scan_runs(values + first, count, tile, totals);
  if (get_local_id(0) == 0) tile_totals[tile_number()] = totals[(count - 1) / RUN];
}

// `carries` is the scan of the tiles' totals.
kernel void scan_tiles(global const T* values, uint size, global const T* carries, global T* sums) {
  local T tile[TILE];
  local T totals[ITEMS];
  const uint first = tile_number() * TILE;
  const uint count = min(size - first, (uint)TILE);
  scan_runs(values + first, count, tile, totals);
  for (uint i = get_local_id(0); i < count; i += ITEMS) {
    T sum = tile[i];
    if (i >= RUN) sum = combine(totals[i / RUN - 1], sum);
    if (first > 0) sum = combine(carries[tile_number() - 1], sum);
    sums[first + i] = sum;
  }
}
