// De-chirps on the way into the FFT, and takes the power on the way out.

HELPER void store_power(const float2* v, Seat seat, global float* power) {
#pragma unroll
  for (uint e = 0; e < 8; ++e) {
    power[(seat.block << seat.length_bits) + index_of(seat, e)] = power_of(v[e]);
  }
}

KERNEL spectrum_first_pass(uint length_bits, uint bits, uint blocks, global float2* halfway,
                           global float* power, global const float* re, global const float* im,
                           uint first_sample, uint blocks_per_pair, global const ulong* chirps,
                           uint first_pair) {
  local float2 tile[TILE_ROOM];
  const Seat seat = take_seat(length_bits, bits);
  const uint block = min(seat.block, blocks - 1);
  const ulong chirp = chirps[first_pair + block / blocks_per_pair];
  const uint start = (block % blocks_per_pair) << length_bits;
  float2 v[8];
#pragma unroll
  for (uint e = 0; e < 8; ++e) {
    const uint n = start + index_of(seat, e);
    v[e] = dechirped(re[n], im[n], chirp, first_sample + n);
  }
  transform(v, seat, tile);
  if (bits < length_bits) {
    hand_over(v, seat, halfway);
  } else if (seat.block < blocks) {
    store_power(v, seat, power);
  }
}

KERNEL spectrum_second_pass(uint length_bits, uint bits, global const float2* halfway,
                            global float* power) {
  local float2 tile[TILE_ROOM];
  const Seat seat = take_seat(length_bits, bits);
  float2 v[8];
  take_over(v, seat, halfway);
  transform(v, seat, tile);
  store_power(v, seat, power);
}
