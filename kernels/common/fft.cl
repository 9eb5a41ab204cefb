// Fourier transforms with a positive exponent, of blocks of 2^length_bits points.
//
// A work-item holds eight points in its registers, so a work-group holds a tile of 8 * ITEMS. A
// block that fits a tile takes one pass. A longer one takes two, each of which sees the block as a
// matrix and transforms its columns; neighbouring work-items have neighbouring columns, so their
// accesses coalesce. Within a pass, Stockham steps of radix 8 meet in local memory.

#define TILE (8 * ITEMS)
// One spare place after every eight keeps the strided writes in different banks.
#define TILE_ROOM (9 * ITEMS)

// A work-item's share of a pass. It holds the points t + e * 2^bits / 8 of a column, for e < 8.
typedef struct {
  uint length_bits;
  uint bits;  // of a column's length
  uint block;
  uint column;
  uint t;
  uint tile_start;  // where the column lies in local memory
  uint tile_pitch;
} Seat;

HELPER Seat take_seat(uint length_bits, uint bits) {
  const uint per_column = 1u << (bits - 3);
  const uint columns = TILE >> bits;
  const bool alone = bits == length_bits;
  const uint c = alone ? local_id() >> (bits - 3) : local_id() & (columns - 1);
  const uint number = group_id() * columns + c;
  Seat seat;
  seat.length_bits = length_bits;
  seat.bits = bits;
  seat.block = number >> (length_bits - bits);
  seat.column = number & ((1u << (length_bits - bits)) - 1);
  seat.t = alone ? local_id() & (per_column - 1) : local_id() >> (31 - clz(columns));
  seat.tile_start = alone ? c * 9 * per_column : c;
  seat.tile_pitch = alone ? 1 : columns;
  return seat;
}

HELPER uint row_of(Seat seat, uint e) { return seat.t + (e << (seat.bits - 3)); }

// Returns the index of point e within its block, both in a pass's input and in the last pass's
// output.
HELPER uint index_of(Seat seat, uint e) {
  return (row_of(seat, e) << (seat.length_bits - seat.bits)) + seat.column;
}

HELPER uint tile_index(Seat seat, uint row) {
  return seat.tile_start + (row + (row >> 3)) * seat.tile_pitch;
}

HELPER void radix2(float2* a, float2* b) {
  const float2 difference = *a - *b;
  *a += *b;
  *b = difference;
}

// Transforms the four points v[0], v[2], v[4] and v[6].
HELPER void radix4(float2* v) {
  radix2(&v[0], &v[4]);
  radix2(&v[2], &v[6]);
  const float2 sum = v[2];
  const float2 turned = times_i(v[6]);
  v[2] = v[4] + turned;
  v[6] = v[4] - turned;
  v[4] = v[0] - sum;
  v[0] += sum;
}

HELPER void radix8(float2* v) {
  radix4(v);
  radix4(v + 1);
  const float2 even[4] = {v[0], v[2], v[4], v[6]};
  const float2 odd[4] = {v[1], (v[3] + times_i(v[3])) * M_SQRT1_2_F, times_i(v[5]),
                         (times_i(v[7]) - v[7]) * M_SQRT1_2_F};
#pragma unroll
  for (uint k = 0; k < 4; ++k) {
    v[k] = even[k] + odd[k];
    v[k + 4] = even[k] - odd[k];
  }
}

// Multiplies v[e] by w^e.
HELPER void twiddle(float2* v, float2 w) {
  const float2 w2 = times(w, w);
  const float2 w3 = times(w2, w);
  const float2 w4 = times(w2, w2);
  v[1] = times(v[1], w);
  v[2] = times(v[2], w2);
  v[3] = times(v[3], w3);
  v[4] = times(v[4], w4);
  v[5] = times(v[5], times(w4, w));
  v[6] = times(v[6], times(w4, w2));
  v[7] = times(v[7], times(w4, w3));
}

// Transforms the column. Every work-item of the group must call it.
HELPER void transform(float2* v, Seat seat, local float2* tile) {
  // Steps of radix 8 take three bits each. The first step takes the one to three bits that are left
  // over, and needs no twiddles.
  const uint first_bits = (seat.bits - 1) % 3 + 1;
  if (first_bits == 3) {
    radix8(v);
  } else if (first_bits == 2) {
    radix4(v);
    radix4(v + 1);
  } else {
#pragma unroll
    for (uint e = 0; e < 4; ++e) radix2(&v[e], &v[e + 4]);
  }
  uint rows[8];
#pragma unroll
  for (uint e = 0; e < 8; ++e) {
    const uint butterfly = e & (7 >> first_bits);
    rows[e] = (row_of(seat, butterfly) << first_bits) + (e >> (3 - first_bits));
  }

  for (uint done = first_bits; done < seat.bits; done += 3) {
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (uint e = 0; e < 8; ++e) tile[tile_index(seat, rows[e])] = v[e];
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint k = seat.t & ((1u << done) - 1);
#pragma unroll
    for (uint e = 0; e < 8; ++e) {
      v[e] = tile[tile_index(seat, row_of(seat, e))];
      rows[e] = (seat.t - k) * 8 + k + (e << done);
    }
    twiddle(v, phasor(k << (29 - done)));
    radix8(v);
  }
}

// Ends the first of two passes. The matrix is stored transposed, for the second.
HELPER void hand_over(float2* v, Seat seat, global float2* halfway) {
  const uint turn = seat.column << (32 - seat.length_bits);
  const float2 first = phasor(turn * seat.t);
  twiddle(v, phasor(turn << (seat.bits - 3)));
  halfway += (seat.block << seat.length_bits) + (seat.column << seat.bits);
#pragma unroll
  for (uint e = 0; e < 8; ++e) halfway[row_of(seat, e)] = times(v[e], first);
}

HELPER void take_over(float2* v, Seat seat, global const float2* halfway) {
#pragma unroll
  for (uint e = 0; e < 8; ++e) v[e] = halfway[(seat.block << seat.length_bits) + index_of(seat, e)];
}
