// Complex numbers as float2.

HELPER float2 times(float2 a, float2 b) {
  return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

HELPER float2 times_i(float2 a) { return (float2)(-a.y, a.x); }

HELPER float power_of(float2 a) { return a.x * a.x + a.y * a.y; }

// exp(2 pi i * phase / 2^32), within 1e-7. The built-in functions are either slow or of an accuracy
// that is up to the driver.
HELPER float2 phasor(uint phase) {
  const uint quadrant = (phase + (1u << 29)) >> 30;
  const float x = (float)as_int(phase - (quadrant << 30)) * (M_PI_F * 0x1p-31f);
  const float s = x * x;
  const float cosine = 1 + s * (-1.0f / 2 + s * (1.0f / 24 + s * (-1.0f / 720 + s * (1.0f / 40320))));
  const float sine =
      x + x * s * (-1.0f / 6 + s * (1.0f / 120 + s * (-1.0f / 5040 + s * (1.0f / 362880))));
  const float2 z = (quadrant & 1) != 0 ? (float2)(-sine, cosine) : (float2)(cosine, sine);
  return (quadrant & 2) != 0 ? -z : z;
}
