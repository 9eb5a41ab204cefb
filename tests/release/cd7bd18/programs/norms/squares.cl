// One work-item for each row. The rows start at values[start].
kernel void squares(global const float* values, uint start, uint length, global float* sums,
                    uint count) {
  const uint row = get_global_id(0);
  if (row >= count) return;
  float sum = 0;
  for (uint i = start + row * length; i < start + (row + 1) * length; ++i) {
    sum += values[i] * values[i];
  }
  sums[row] = sum;
}
