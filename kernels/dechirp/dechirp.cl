// Returns a sample with its drift removed. The phase is chirp * sample^2, in units of 2^-64 turn.
// Whole turns drop out by overflow, so the phase is exact without doubles.
HELPER float2 dechirped(float re, float im, ulong chirp, uint sample) {
  const ulong phase = chirp * ((ulong)sample * sample);
  return times((float2)(re, im), phasor((uint)(phase >> 32)));
}
