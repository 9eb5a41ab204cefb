// A sample without its drift. `chirp` is in 2^-64 turn for each sample squared, so whole turns drop
// out by overflow and the phase is exact, with no doubles.
HELPER float2 dechirped(float re, float im, ulong chirp, uint sample) {
  const ulong phase = chirp * ((ulong)sample * sample);
  return times((float2)(re, im), phasor((uint)(phase >> 32)));
}
