// Describes the windows of a range of bins in each of several spectrograms. Its layout must match
// that of Windows in opencl_windows.h.
typedef struct {
  uint bins;
  uint rows;
  uint window;
  uint advance;
  uint windows;  // in a column
  uint first_bin;
  uint searched_bins;
  uint pairs;
  uint strip_bits;
} Windows;

HELPER uint start_of(Windows all, uint index) {
  return min(index * all.advance, all.rows - all.window);
}

// Windows are read in place, and each work-group takes a strip of 2^strip_bits neighbouring ones.
// The work-items that share a window are called its lanes, and take its rows in turn.
typedef struct {
  uint number;  // by pair, then index, then bin
  bool exists;  // if false, the other fields describe the last window that exists
  uint pair;
  uint index;
  uint bin;
  uint start;  // in the spectrograms
  uint slot;   // in the strip
  uint lane;
  uint lanes;
} Window;

HELPER Window window_numbered(Windows all, uint number) {
  const uint count = all.pairs * all.windows * all.searched_bins;
  Window window;
  window.exists = number < count;
  window.number = min(number, count - 1);
  const uint row_of_windows = window.number / all.searched_bins;
  window.pair = row_of_windows / all.windows;
  window.index = row_of_windows % all.windows;
  window.bin = all.first_bin + window.number % all.searched_bins;
  window.start = (window.pair * all.rows + start_of(all, window.index)) * all.bins + window.bin;
  window.slot = window.lane = 0;
  window.lanes = 1;
  return window;
}

HELPER Window window_in_strip(Windows all) {
  const uint slot = local_id() & ((1u << all.strip_bits) - 1);
  Window window = window_numbered(all, (group_id() << all.strip_bits) + slot);
  window.slot = slot;
  window.lane = local_id() >> all.strip_bits;
  window.lanes = ITEMS >> all.strip_bits;
  return window;
}

// Returns the window's mean, and the greatest of this lane's points. Every work-item of the group
// must call it. `parts` has ITEMS elements.
HELPER float2 survey(global const float* power, Windows all, Window window, local float* parts) {
  float sum = 0;
  float greatest = 0;
#pragma unroll 8
  for (uint row = window.lane; row < all.window; row += window.lanes) {
    const float point = power[window.start + row * all.bins];
    sum += point;
    greatest = max(greatest, point);
  }
  parts[local_id()] = sum;
  for (uint distance = ITEMS / 2; (distance >> all.strip_bits) > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (local_id() < distance) parts[local_id()] += parts[local_id() + distance];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return (float2)(parts[window.slot] / all.window, greatest);
}
