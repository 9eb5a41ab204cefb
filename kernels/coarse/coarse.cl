// The coarse search. interpolation.h explains the bounds on spikes, and delays-inl.h those on
// autocorrelations. The host defines TAPS and POINTS, and how many values a work-item scans.
//
// Each block is scaled so that its mean power is 1. Its spectrum at a node has the number
// block * nodes + node, and a launch deals with a run of such numbers. Each spectrum is two rows
// for the FFT. A row is no shorter than a work-group's tile, so every work-item has one.

// This must match the struct that the host passes.
typedef struct {
  ulong first_chirp;
  ulong chirp_step;
  float drift;  // from one node to the next, in bins
  uint nodes;
  uint first_sample;
  uint first_spectrum;
} Batch;

HELPER uint block_of(Batch batch, uint spectrum) {
  return (batch.first_spectrum + spectrum) / batch.nodes;
}

HELPER uint node_of(Batch batch, uint spectrum) {
  return (batch.first_spectrum + spectrum) % batch.nodes;
}

HELPER ulong chirp_at(Batch batch, uint node) { return batch.first_chirp + node * batch.chirp_step; }

// One work-group for each block. By Parseval's theorem, its energy is its mean power at every rate.
KERNEL find_scales(global const float* re, global const float* im, uint length,
                   global float* scales) {
  local float parts[ITEMS];
  float sum = 0;
#pragma unroll 8
  for (uint i = local_id(); i < length; i += ITEMS) {
    sum += power_of((float2)(re[group_id() * length + i], im[group_id() * length + i]));
  }
  parts[local_id()] = sum;
  for (uint distance = ITEMS / 2; distance > 0; distance /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (local_id() < distance) parts[local_id()] += parts[local_id() + distance];
  }
  if (local_id() == 0) scales[group_id()] = parts[0] > 0 ? rsqrt(parts[0]) : 0;
}

HELPER void store_bins(const float2* v, Seat seat, global float2* spectra) {
#pragma unroll
  for (uint e = 0; e < 8; ++e) spectra[(seat.block << seat.length_bits) + index_of(seat, e)] = v[e];
}

// spectra: [spectrum][whole bins, half bins][length]
KERNEL half_bins_first_pass(uint length_bits, uint bits, uint rows, global float2* halfway,
                            global float2* spectra, Batch batch, global const float* re,
                            global const float* im, global const float* scales) {
  local float2 tile[TILE_ROOM];
  const Seat seat = take_seat(length_bits, bits);
  const uint row = seat.block;
  const uint block = block_of(batch, row / 2);
  const ulong chirp = chirp_at(batch, node_of(batch, row / 2));
  const uint shift = row % 2 << (31 - length_bits);
  const float scale = scales[block];
  float2 v[8];
#pragma unroll
  for (uint e = 0; e < 8; ++e) {
    const uint n = (block << length_bits) + index_of(seat, e);
    const uint phase = chirp_phase(chirp, batch.first_sample + n) + shift * index_of(seat, e);
    v[e] = times((float2)(re[n], im[n]) * scale, phasor(phase));
  }
  transform(v, seat, tile);
  if (bits < length_bits) {
    hand_over(v, seat, halfway);
  } else {
    store_bins(v, seat, spectra);
  }
}

KERNEL half_bins_second_pass(uint length_bits, uint bits, global const float2* halfway,
                             global float2* spectra) {
  local float2 tile[TILE_ROOM];
  const Seat seat = take_seat(length_bits, bits);
  float2 v[8];
  take_over(v, seat, halfway);
  transform(v, seat, tile);
  store_bins(v, seat, spectra);
}

// A work-group lists the few places that need a close look, and then shares out that work.
#define MOST_LOOKS (ITEMS / 4)

HELPER void add_look(local uint* count, local uint* looks, uint place) {
  const uint slot = atomic_inc(count);
  if (slot < MOST_LOOKS) looks[slot] = place;
}

// Floats that are not negative have the order of their bits.
HELPER void raise_bound(global uint* bound, float score, float least) {
  if (score > least) atomic_max(bound, as_uint(score));
}

HELPER float2 interpolated_bin(global const float2* spectrum, uint length, uint half_bin,
                               global const float* weights) {
  float2 sum = 0;
  for (uint tap = 0; tap < TAPS; ++tap) {
    const uint at = (half_bin + tap - TAPS / 2) & (2 * length - 1);
    const float2 weight = (float2)(weights[2 * tap * POINTS], weights[(2 * tap + 1) * POINTS]);
    sum += times(spectrum[at % 2 * length + at / 2], weight);
  }
  return sum;
}

// Raises bounds[node].
KERNEL bound_spikes(global const float2* spectra, uint length, Batch batch,
                    global const float* weights, float at_half_bin, float at_point, float least,
                    global uint* bounds) {
  local uint count;
  local uint looks[MOST_LOOKS];
  const uint first = group_id() * (BINS_PER_ITEM * ITEMS);
  const uint spectrum = first / (2 * length);
  spectra += spectrum * 2 * length;
  bounds += node_of(batch, spectrum);
  if (local_id() == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint i = 0; i < BINS_PER_ITEM; ++i) {
    const uint at = (first + i * ITEMS + local_id()) & (2 * length - 1);
    if (power_of(spectra[at]) > least * at_half_bin) {
      add_look(&count, looks, 2 * (at & (length - 1)) + (at >= length));
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (count > MOST_LOOKS) {
    if (local_id() == 0) raise_bound(bounds, INFINITY, least);
    return;
  }
  for (uint i = local_id(); i < count * POINTS; i += ITEMS) {
    const float2 bin = interpolated_bin(spectra, length, looks[i / POINTS], weights + i % POINTS);
    raise_bound(bounds, power_of(bin) / at_point, least);
  }
}

// Only the lags within a quarter of the length of 0 are wanted.
HELPER void store_lags(const float2* v, Seat seat, global float2* lags) {
  const uint length = 1u << seat.length_bits;
#pragma unroll
  for (uint e = 0; e < 8; ++e) {
    if (e >= 2 && e < 6) continue;
    lags[seat.block * (length / 2) + ((index_of(seat, e) + length / 4) & (length - 1))] = v[e];
  }
}

// lags: [spectrum][even delays, odd delays][lag + length / 4]
KERNEL lags_first_pass(uint length_bits, uint bits, uint rows, global float2* halfway,
                       global float2* lags, global const float2* spectra) {
  local float2 tile[TILE_ROOM];
  const Seat seat = take_seat(length_bits, bits);
  const uint row = seat.block;
  spectra += (row & ~1u) << length_bits;
  float2 v[8];
#pragma unroll
  for (uint e = 0; e < 8; ++e) {
    const uint k = index_of(seat, e);
    const float2 powers = (float2)(power_of(spectra[k]), power_of(spectra[(1u << length_bits) + k]));
    v[e] = times(powers - 1, phasor(row % 2 * k << (31 - length_bits)));
  }
  transform(v, seat, tile);
  if (bits < length_bits) {
    hand_over(v, seat, halfway);
  } else {
    store_lags(v, seat, lags);
  }
}

KERNEL lags_second_pass(uint length_bits, uint bits, global const float2* halfway,
                        global float2* lags) {
  local float2 tile[TILE_ROOM];
  const Seat seat = take_seat(length_bits, bits);
  float2 v[8];
  take_over(v, seat, halfway);
  transform(v, seat, tile);
  store_lags(v, seat, lags);
}

// For each spectrum, sums |power - mean| over the bins that cross an end of the band on the way to
// a neighbouring node. Only odd delays notice that end.
KERNEL sum_crossings(global const float2* spectra, uint length, uint count, Batch batch,
                     global float* crossings) {
  if (item_id() >= count) return;
  spectra += item_id() * 2 * length;
  const float middle = (float)batch.first_sample / length + block_of(batch, item_id()) + 0.5f;
  const uint bins = min((uint)(batch.drift * middle) + 1, length);
  float2 sides = 0;
  for (uint k = 0; k < bins; ++k) {
    sides += fabs((float2)(power_of(spectra[k]), power_of(spectra[length - 1 - k])) - 1);
  }
  crossings[item_id()] = max(sides.x, sides.y);
}

// Returns the two lags that make up a delay.
HELPER float4 lags_of(global const float2* lags, uint length, uint delay) {
  lags += delay % 2 * (length / 2);
  return (float4)(lags[length / 4 + delay / 2], lags[length / 4 - (delay + 1) / 2]);
}

// The straight line between two nodes is off by at most this times the product of its weights.
HELPER float curvature(Batch batch, uint length, uint delay) {
  const float share = (float)(delay / 2 + 1) / length;
  const float angle = M_PI_F * batch.drift * share * (1 - share);
  return angle * angle / 2;
}

// What one node adds to the straight line, at a rate that is `offset` above its own.
HELPER float node_term(float4 lags, uint length, uint delay, long offset, uint first_sample) {
  const float2 behind = (float2)(lags.z, -lags.w);
  const float2 turn = phasor(delay << (clz(length) - 1));
  const float2 whole = times(lags.xy + behind, turn) / 4;
  const float2 halves = times(times(times_i(behind - lags.xy), turn), turn) / 4;
  const ulong twice_middle = 2 * (ulong)first_sample + length - 1;
  const ulong direct = (ulong)(-offset / 2) * twice_middle * delay;
  const ulong wrapped = direct + (ulong)offset * twice_middle * length;
  return times(whole + halves, phasor((uint)(direct >> 32))).x +
         times(whole - halves, phasor((uint)(wrapped >> 32))).x;
}

// Deals with the interval above each spectrum's node, and raises bounds[nodes + rate].
KERNEL bound_autocorrs(global const float2* lags, uint length, Batch batch,
                       global const float* scales, global const float* crossings,
                       global const uint* starts, global const ulong* chirps, float least,
                       global uint* bounds) {
  local uint count;
  local uint looks[MOST_LOOKS];
  const uint first = group_id() * (DELAYS_PER_ITEM * ITEMS);
  const uint spectrum = first / (length / 2);
  const uint node = node_of(batch, spectrum);
  const bool is_due = node + 1 < batch.nodes && scales[block_of(batch, spectrum)] > 0;
  const uint rates = is_due ? starts[node + 1] - starts[node] : 0;
  const float odd_edge = max(crossings[spectrum], crossings[spectrum + 1]);
  lags += spectrum * length;
  chirps += starts[node];
  bounds += batch.nodes + starts[node];
  if (local_id() == 0) count = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (uint i = 0; i < DELAYS_PER_ITEM; ++i) {
    const uint delay = (first + i * ITEMS + local_id()) & (length / 2 - 1);
    const float4 low = lags_of(lags, length, delay);
    const float4 high = lags_of(lags + length, length, delay);
    const float amplitude = sqrt(max(dot(low, low), dot(high, high)) / 2) + delay % 2 * odd_edge;
    if (delay > 0 && amplitude > sqrt(least * length) * (1 - curvature(batch, length, delay) / 4)) {
      add_look(&count, looks, delay);
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (count > MOST_LOOKS || count * rates > 8 * ITEMS) {
    for (uint i = local_id(); i < rates; i += ITEMS) raise_bound(bounds + i, INFINITY, least);
    return;
  }
  const uint first_sample = batch.first_sample + block_of(batch, spectrum) * length;
  for (uint i = local_id(); i < count * rates; i += ITEMS) {
    const uint delay = looks[i / rates];
    const long offset = (long)(chirps[i % rates] - chirp_at(batch, node));
    const float up = (float)offset / (float)batch.chirp_step;
    const float line =
        (1 - up) * node_term(lags_of(lags, length, delay), length, delay, offset, first_sample) +
        up * node_term(lags_of(lags + length, length, delay), length, delay,
                       offset - (long)batch.chirp_step, first_sample);
    const float both = up * (1 - up);
    const float amplitude = (fabs(line) + 4 * both * (delay % 2 * odd_edge)) /
                            (1 - both * curvature(batch, length, delay));
    raise_bound(bounds + i % rates, amplitude * amplitude / length, least);
  }
}
