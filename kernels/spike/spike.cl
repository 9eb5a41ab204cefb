// Each float2 here holds a sum in x and a maximum in y.

HELPER float2 merged(float2 a, float2 b) { return (float2)(a.x + b.x, max(a.y, b.y)); }

// Merges across WIDTH neighbouring work-items without local memory, and gives each the outcome.
#if defined(USE_PTX)
#define WIDTH 32
HELPER float from_lane(float value, uint distance) {
  float other;
  __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
                   : "=f"(other)
                   : "f"(value), "r"(distance));
  return other;
}
HELPER float2 merged_across(float2 own) {
  for (uint distance = 16; distance > 0; distance /= 2) {
    own = merged(own, (float2)(from_lane(own.x, distance), from_lane(own.y, distance)));
  }
  return own;
}
#elif defined(USE_SUB_GROUPS)
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
#define WIDTH get_max_sub_group_size()
HELPER float2 merged_across(float2 own) {
  return (float2)(sub_group_reduce_add(own.x), sub_group_reduce_max(own.y));
}
#else
#define WIDTH 1
HELPER float2 merged_across(float2 own) { return own; }
#endif

// Each block has 2^lane_bits work-items.
KERNEL find_peaks(global const float* values, uint length, uint blocks, uint blocks_per_pair,
                  uint lane_bits, float scale, float least, global Tally* hits, Label label) {
  local float2 parts[ITEMS];
  const uint lanes = 1u << lane_bits;
  const uint lane = local_id() & (lanes - 1);
  const uint block = item_id() >> lane_bits;
  values += min(block, blocks - 1) * length;

  // Bin 0 counts only towards the mean.
  float2 own = (float2)(values[lane], lane == 0 ? 0 : values[lane]);
#pragma unroll 8
  for (uint i = lane + lanes; i < length; i += lanes) own = merged(own, (float2)(values[i]));

  const uint width = WIDTH <= lanes ? WIDTH : 1;
  const float2 wider = merged_across(own);
  parts[local_id()] = width > 1 ? wider : own;
  for (uint distance = lanes / 2; distance >= width; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < distance) parts[local_id()] = merged(parts[local_id()], parts[local_id() + distance]);
  }

  const float2 all = parts[local_id()];
  if (lane != 0 || block >= blocks || !(all.x > 0)) return;
  const float peak = scale * all.y * (float)length / all.x;
  if (peak > least) {
    record(hits, label, block / blocks_per_pair, block % blocks_per_pair, 0, (float3)(peak, 0, 0));
  }
}
