// The kernels that run before and after clFFT's transform, for one pair.

KERNEL dechirp(global const float* re, global const float* im, uint size, uint first_sample,
               global const ulong* chirps, uint pair, global float2* out) {
  const uint n = item_id();
  if (n < size) out[n] = dechirped(re[n], im[n], chirps[pair], first_sample + n);
}

KERNEL take_power(global const float2* values, uint size, global float* power, uint start) {
  const uint n = item_id();
  if (n < size) power[start + n] = power_of(values[n]);
}
