// The kernels that run before and after clFFT's transform, for `size` samples of one pair.

KERNEL dechirp(global const float* re, global const float* im, uint start, uint size,
               uint first_sample, global const ulong* chirps, uint pair, global float* out_re,
               global float* out_im) {
  if (item_id() >= size) return;
  const uint n = start + item_id();
  const float2 value = dechirped(re[n], im[n], chirps[pair], first_sample + n);
  out_re[item_id()] = value.x;
  out_im[item_id()] = value.y;
}

KERNEL take_power(global const float* re, global const float* im, uint size, global float* power,
                  uint start) {
  const uint n = item_id();
  if (n < size) power[start + n] = power_of((float2)(re[n], im[n]));
}
