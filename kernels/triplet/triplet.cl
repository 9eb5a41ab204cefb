// Lists each window's peaks in local memory, and tries every two of them as a triplet's ends.

#define LIST_ROOM (8 * ITEMS)

HELPER bool has_gap(global const float* column, uint pitch, uint after, uint before, float gap) {
  for (uint row = after + 1; row < before; ++row) {
    if (column[row * pitch] < gap) return true;
  }
  return false;
}

HELPER bool is_triplet(global const float* column, uint pitch, uint first, uint last, float peak,
                       float gap) {
  const uint middle = (first + last) / 2;
  return max(column[middle * pitch], column[(first + last + 1) / 2 * pitch]) >= peak &&
         has_gap(column, pitch, first, middle, gap) && has_gap(column, pitch, middle, last, gap);
}

KERNEL find_triplets(global const float* power, Windows all, float peak_level, float gap_level,
                     global Tally* hits, Label label) {
  local float parts[ITEMS];
  local uint counts[ITEMS];
  local uint found[ITEMS];
  local uint lists[LIST_ROOM];
  counts[local_id()] = found[local_id()] = 0;

  const Window window = window_in_strip(all);
  global const float* const column = power + window.start;
  const float2 mean_and_greatest = survey(power, all, window, parts);
  const float peak = peak_level * mean_and_greatest.x;
  const float gap = gap_level * mean_and_greatest.x;

  const uint room = LIST_ROOM >> all.strip_bits;
  local uint* const list = lists + window.slot * room;
  const bool has_peak = mean_and_greatest.x > 0 && mean_and_greatest.y >= peak;
  for (uint row = window.lane; has_peak && row < all.window; row += window.lanes) {
    if (column[row * all.bins] < peak) continue;
    const uint place = atomic_inc(&counts[window.slot]);
    if (place < room) list[place] = row;
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  // A window with more peaks than its list holds is left to the exact search.
  const uint count = counts[window.slot];
  bool any = count > room;
  for (uint i = window.lane; !any && i < count; i += window.lanes) {
    for (uint j = 0; !any && j < count; ++j) {
      any = list[i] < list[j] && is_triplet(column, all.bins, list[i], list[j], peak, gap);
    }
  }
  if (any && window.exists && atomic_inc(&found[window.slot]) == 0) {
    record(hits, label, window.pair, window.bin, window.index, (float3)(0));
  }
}
