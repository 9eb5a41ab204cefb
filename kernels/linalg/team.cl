// Each matrix has a work-group of TEAM work-items, which are the members of its team. They SHARE
// the loops that change the matrix. Each member computes for itself the values that steer the
// algorithm, so all take the same branches.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define OWN ((ulong)get_global_id(0) / TEAM)  // the number of the team
#define MEMBER ((uint)get_local_id(0))
#define SHARE(i, begin, end) for (uint i = (begin) + MEMBER; i < (end); i += TEAM)
#if TEAM > 1
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#else
#define SYNC
#endif

// These must match Status in terms.h.
enum { OK, SINGULAR, NOT_FINITE, NOT_CONVERGED };

typedef double2 Complex;

Complex complex_times(Complex a, Complex b) {
  return (Complex)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}

Complex conjugate(Complex a) {
  return (Complex)(a.x, -a.y);
}
double complex_size(Complex a) {
  return fabs(a.x) + fabs(a.y);
}
double squared(Complex a) {
  return a.x * a.x + a.y * a.y;
}

// The power of two that takes `size` to between 1 and 2, or as near as a normal number can.
double scale_for(double size) {
  return as_double((2046 - clamp(as_ulong(size) >> 52, 1UL, 2045UL)) << 52);
}

// Returns a / b. The result is exact if a is b times a power of two.
Complex complex_over(Complex a, Complex b) {
#pragma OPENCL FP_CONTRACT OFF
  const Complex f = b * scale_for(complex_size(b)) / 16;
  return (Complex)(a.x * f.x + a.y * f.y, a.y * f.x - a.x * f.y) / (b.x * f.x + b.y * f.y);
}

// T is the type of the matrices.
#if COMPLEX
typedef Complex T;
#define WIDENED(a) (a)
#define NARROWED(a) (a)
T times(T a, T b) {
  return complex_times(a, b);
}
T over(T a, T b) {
  return complex_over(a, b);
}
double size_of(T a) {
  return complex_size(a);
}
bool is_finite(T a) {
  return isfinite(a.x) && isfinite(a.y);
}
#else
typedef double T;
#define WIDENED(a) ((Complex)((a), 0))
#define NARROWED(a) ((a).x)
T times(T a, T b) {
  return a * b;
}
T over(T a, T b) {
  return a / b;
}
double size_of(T a) {
  return fabs(a);
}
bool is_finite(T a) {
  return isfinite(a);
}
#endif

#define ONE NARROWED((Complex)(1, 0))

// The largest of the members' values. `votes` has room for one from each.
double team_max(double own, local double* votes) {
  SYNC;
  votes[MEMBER] = own;
  SYNC;
  double most = 0;
  for (uint i = 0; i < TEAM; ++i) most = fmax(most, votes[i]);
  return most;
}

double team_sum(double own, local double* votes) {
  SYNC;
  votes[MEMBER] = own;
  SYNC;
  double sum = 0;
  for (uint i = 0; i < TEAM; ++i) sum += votes[i];
  return sum;
}

// A NaN counts as infinite.
double largest_in(global const double* values, uint count, local double* votes) {
  double most = 0;
  SHARE(i, 0, count) most = fmax(most, isnan(values[i]) ? INFINITY : fabs(values[i]));
  return team_max(most, votes);
}

void blot_out(global double* values, uint count) {
  SHARE(i, 0, count) values[i] = NAN;
}

#define PARTS (COMPLEX + 1)
