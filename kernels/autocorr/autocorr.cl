// The squared cosine transform of each spectrum, by Makhoul's method as in reference.cpp.

HELPER void store_delays(const float2* v, Seat seat, global float* delays) {
  // Only the first half of the delays is wanted.
#pragma unroll
  for (uint e = 0; e < 4; ++e) {
    const uint delay = index_of(seat, e);
    const float cosine = times(v[e], phasor(delay << (30 - seat.length_bits))).x;
    delays[(seat.block << (seat.length_bits - 1)) + delay] = cosine * cosine;
  }
}

KERNEL autocorr_first_pass(uint length_bits, uint bits, uint blocks, global float2* halfway,
                           global float* delays, global const float* power) {
  local float2 tile[TILE_ROOM];
  const Seat seat = take_seat(length_bits, bits);
  power += min(seat.block, blocks - 1) << length_bits;
  float2 v[8];
#pragma unroll
  for (uint e = 0; e < 8; ++e) {
    const uint twice = 2 * index_of(seat, e);
    v[e] = (float2)(power[e < 4 ? twice : (2u << length_bits) - 1 - twice], 0);
  }
  transform(v, seat, tile);
  if (bits < length_bits) {
    hand_over(v, seat, halfway);
  } else if (seat.block < blocks) {
    store_delays(v, seat, delays);
  }
}

KERNEL autocorr_second_pass(uint length_bits, uint bits, global const float2* halfway,
                            global float* delays) {
  local float2 tile[TILE_ROOM];
  const Seat seat = take_seat(length_bits, bits);
  float2 v[8];
  take_over(v, seat, halfway);
  transform(v, seat, tile);
  store_delays(v, seat, delays);
}
