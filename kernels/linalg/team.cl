// Each matrix has a team of work-items, its members. They SHARE the loops that change the matrix.
// Each member computes for itself the values that steer the algorithm, so all take the same
// branches.
//
// An algorithm is a numbered sequence of phases. Within a phase, members do not depend on each
// other, and one index of a shared loop takes at most a pass over a row or a column. All that
// passes from one phase to the next is kept in the matrix's working memory, its sheet. So the host
// can end a launch after any phase:
//
//   A small matrix has one work-group of TEAM members. A launch runs many phases, with barriers.
//   A large matrix has as many work-groups as it can use. A launch then runs one phase.
//
// Where the number of steps depends on the data, a kernel instead has one work-group and a budget.
// When that is spent, it notes its place in the sheet, and sets `unfinished` to ask for more.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define KERNEL kernel __attribute__((reqd_work_group_size(TEAM, 1, 1))) void
// Without inlining, a struct that is passed to a function cannot stay in registers.
#define HELPER static inline __attribute__((always_inline, unused))

// One call may be cut into several launches, each with its own offset.
#define GROUP ((ulong)get_group_id(0) + get_global_offset(0) / TEAM)

typedef struct {
  ulong number;
  uint member;
  uint members;
} Team;

// Each team has that many work-groups.
HELPER Team team_of(uint groups) {
  const Team team = {GROUP / groups, TEAM > 1 ? GROUP % groups * TEAM + get_local_id(0) : 0,
                     TEAM > 1 ? groups * TEAM : 1};
  return team;
}

// These two need a sheet `s`, which has a Team.
#define SHARE(i, begin, end) for (uint i = (begin) + s.team.member; i < (end); i += s.team.members)
#define LEADER (s.team.member == 0)

#if TEAM > 1
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define SYNC (void)0
#endif

// A launch runs the phases from x up to y.
#define EACH_PHASE(phase, phases) for (uint phase = phases.x; phase < phases.y; ++phase, SYNC)

// Whether `phase` is among the next `count`. If not, it is counted from their end from now on.
HELPER bool is_within(uint* phase, uint count) {
  if (*phase < count) return true;
  *phase -= count;
  return false;
}

// A matrix's verdict is one of these, and starts as OK. They must match Status in terms.h.
enum { OK, SINGULAR, NOT_FINITE, NOT_CONVERGED };

typedef double2 Complex;

HELPER Complex complex_times(Complex a, Complex b) {
  return (Complex)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

HELPER Complex conjugate(Complex a) {
  return (Complex)(a.x, -a.y);
}
HELPER double complex_size(Complex a) {
  return fabs(a.x) + fabs(a.y);
}
HELPER double squared(Complex a) {
  return a.x * a.x + a.y * a.y;
}

// The power of two that takes `size` to between 1 and 2, or as near as a normal number can.
HELPER double scale_for(double size) {
  return as_double((2046 - clamp(as_ulong(size) >> 52, 1UL, 2045UL)) << 52);
}

// Returns a / b. The result is exact if a is b times a power of two.
HELPER Complex complex_over(Complex a, Complex b) {
#pragma OPENCL FP_CONTRACT OFF
  const Complex f = b * scale_for(complex_size(b)) / 16;
  return (Complex)(a.x * f.x + a.y * f.y, a.y * f.x - a.x * f.y) / (b.x * f.x + b.y * f.y);
}

// T is the type of the matrices.
#if COMPLEX
typedef Complex T;
#define WIDENED(a) (a)
#define NARROWED(a) (a)
HELPER T times(T a, T b) {
  return complex_times(a, b);
}
HELPER T over(T a, T b) {
  return complex_over(a, b);
}
HELPER double size_of(T a) {
  return complex_size(a);
}
HELPER bool is_finite(T a) {
  return isfinite(a.x) && isfinite(a.y);
}
#else
typedef double T;
#define WIDENED(a) ((Complex)((a), 0))
#define NARROWED(a) ((a).x)
HELPER T times(T a, T b) {
  return a * b;
}
HELPER T over(T a, T b) {
  return a / b;
}
HELPER double size_of(T a) {
  return fabs(a);
}
HELPER bool is_finite(T a) {
  return isfinite(a);
}
#endif

#define ONE NARROWED((Complex)(1, 0))

// The greater of the sizes of the two parts. A NaN counts as infinite.
HELPER double largest_part(Complex a) {
  return isnan(a.x) || isnan(a.y) ? INFINITY : fmax(fabs(a.x), fabs(a.y));
}
