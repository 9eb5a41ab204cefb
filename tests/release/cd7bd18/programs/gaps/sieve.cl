// Each work-group sieves one tile in its local memory, and its work-items share out the primes.
kernel void sieve(ulong first, global const ulong* primes, uint count, global uchar* flags,
                  uint size) {
  local uchar tile[TILE];
  const uint item = get_local_id(0);
  const uint items = get_local_size(0);
  const uint offset = get_global_id(0) / items * TILE;
  const ulong low = first + 2 * offset;
  for (uint i = item; i < TILE; i += items) tile[i] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint n = item; n < count; n += items) {
    const ulong p = primes[n];
    for (ulong i = ((max(p, (low + p - 1) / p) | 1) * p - low) / 2; i < TILE; i += p) tile[i] = 1;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = item; i < TILE && offset + i < size; i += items) flags[offset + i] = tile[i];
}
