// Each of these kernels goes over one operand, in which each matrix has `size` real numbers.

// A problem in single precision is solved in double precision.
KERNEL widen(uint groups, uint size, global const float* from, global double* to) {
  const Team team = team_of(groups);
  for (uint i = team.member; i < size; i += team.members) {
    to[team.number * size + i] = from[team.number * size + i];
  }
}

KERNEL narrow(uint groups, uint size, global const double* from, global float* to) {
  const Team team = team_of(groups);
  for (uint i = team.member; i < size; i += team.members) {
    to[team.number * size + i] = (float)from[team.number * size + i];
  }
}

// Every operation ends with these two, for each of its outputs.
#if SINGLE
typedef float Output;
#else
typedef double Output;
#endif

KERNEL find_overflows(uint groups, uint size, global const Output* values, global uint* verdicts) {
  const Team team = team_of(groups);
  bool finite = true;
  for (uint i = team.member; i < size; i += team.members) {
    finite &= isfinite(values[team.number * size + i]);
  }
  if (!finite) atomic_cmpxchg(verdicts + team.number, OK, NOT_FINITE);
}

KERNEL conclude(uint groups, uint size, global Output* values, global const uint* verdicts,
                global uchar* statuses) {
  const Team team = team_of(groups);
  const uint verdict = verdicts[team.number];
  for (uint i = team.member; verdict != OK && i < size; i += team.members) {
    values[team.number * size + i] = NAN;
  }
  if (team.member == 0) statuses[team.number] = verdict;
}
