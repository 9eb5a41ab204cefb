// Every operation ends with these two, for each of its outputs. Each matrix has `size` doubles
// there.

KERNEL find_overflows(uint groups, uint size, global const double* values, global uint* verdicts) {
  const Team team = team_of(groups);
  bool finite = true;
  for (uint i = team.member; i < size; i += team.members) {
    finite &= isfinite(values[team.number * size + i]);
  }
  if (!finite) atomic_cmpxchg(verdicts + team.number, OK, NOT_FINITE);
}

KERNEL conclude(uint groups, uint size, global double* values, global const uint* verdicts,
                global uchar* statuses) {
  const Team team = team_of(groups);
  const uint verdict = verdicts[team.number];
  for (uint i = team.member; verdict != OK && i < size; i += team.members) {
    values[team.number * size + i] = NAN;
  }
  if (team.member == 0) statuses[team.number] = verdict;
}
