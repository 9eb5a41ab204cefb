// What the stages of an eigenproblem share. They follow the steps that the CPU's code explains,
// with a kernel for each. All numbers are stored as complex ones, so that one reduction serves
// every kind of matrix. The imaginary parts of a real matrix stay zero until its vectors are
// computed.

// These three say where a kernel with a budget goes on.
typedef struct {
  uint begin;
  uint end;
  uint k;
} Isolation;

typedef struct {
  uint k;
  uint rounds;  // that have changed the matrix
  ushort changed;  // by the round under way
  ushort over;
} Balancing;

typedef struct {
  uint first;  // of the rows that the sweep under way covers
  uint end;    // of the rows that have yet to converge
  uint row;    // at which that sweep goes on, or 0 if there is none
  uint tries;
  uint sweeps;
} Iteration;

// How far a matrix has come.
typedef struct {
  double scales[2];  // by which it was multiplied, before and after balancing
  Isolation isolation;
  Balancing balancing;
  Iteration iteration;
  uint settled;  // later launches leave it alone
} Progress;

typedef struct {
  Team team;
  ulong number;  // of the matrix in its batch
  uint n;        // 0 if it has settled, which leaves every loop empty
  global uint* verdict;
  global Progress* progress;
  global Complex* values;
  global Complex* work;  // 2 n
  global double* weights;
  global uint* origins;  // of the rows and the columns
  global uint* ranks;    // of the eigenvalues
  global Complex* a;
  global Complex* z;  // the basis, with one vector in each row
  global Complex* x;  // eigenvectors of the triangle, with one in each column
} Sheet;

#define A(i, j) s.a[(i) * s.n + (j)]
#define Z(i, j) s.z[(i) * s.n + (j)]
#define X(i, j) s.x[(i) * s.n + (j)]

// Every kernel takes these after the number of work-groups in a team, and its phases or its budget.
#define ARGUMENTS global Complex *sheets, uint n, ulong first, uint attempt, global uint *verdicts
#define PHASED uint groups, uint2 phases, ARGUMENTS
#define BUDGETED uint budget, global uint *unfinished, ARGUMENTS

#define SHEET(groups) sheet_at(team_of(groups), sheets, n, first, attempt, verdicts)

HELPER Sheet sheet_at(Team team, ARGUMENTS) {
  global Complex* const start = sheets + team.number * ((VECTORS ? 3 : 1) * n * n + 4 * n + 4);
  Sheet s;
  s.team = team;
  s.number = first + team.number;
  s.verdict = verdicts + s.number;
  s.progress = (global Progress*)start;
  s.n = attempt == 0 || !s.progress->settled ? n : 0;
  s.values = start + 4;
  s.work = s.values + n;
  s.weights = (global double*)(s.work + 2 * n);
  s.origins = (global uint*)(s.weights + n);
  s.ranks = s.origins + n;
  s.a = s.work + 3 * n;
  s.z = s.a + VECTORS * n * n;
  s.x = s.z + VECTORS * n * n;
  return s;
}

HELPER bool goes_on(Iteration at, uint most_sweeps) {
  return at.end > 1 && at.sweeps <= most_sweeps;
}

// Ends a launch of `iterate`.
HELPER void keep_place(Sheet s, Iteration at, uint most_sweeps, global uint* unfinished) {
  if (!LEADER || s.n == 0) return;
  s.progress->iteration = at;
  if (goes_on(at, most_sweeps)) {
    atomic_xchg(unfinished, 1);
  } else if (at.end > 1) {
    *s.verdict = NOT_CONVERGED;
  }
}

HELPER Complex phase_of(Complex x) {
  x *= scale_for(complex_size(x));
  return complex_size(x) == 0 ? (Complex)(1, 0) : x / sqrt(squared(x));
}

typedef struct {
  Complex a, b;
  double length;
} Rotation;

HELPER Rotation zeroing(Complex x, Complex y) {
  const double scale = scale_for(complex_size(x) + complex_size(y));
  const double length = sqrt(squared(x * scale) + squared(y * scale));
  const Rotation rotation = {length == 0 ? (Complex)(1, 0) : x * scale / length,
                             length == 0 ? (Complex)0 : y * scale / length, length / scale};
  return rotation;
}
