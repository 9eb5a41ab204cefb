// The phase that removes a sample's drift is chirp * sample^2, in units of 2^-64 turn. Whole turns
// drop out by overflow, so it is exact without doubles.
HELPER uint chirp_phase(ulong chirp, uint sample) {
  return (uint)(chirp * ((ulong)sample * sample) >> 32);
}

HELPER float2 dechirped(float re, float im, ulong chirp, uint sample) {
  return times((float2)(re, im), phasor(chirp_phase(chirp, sample)));
}
