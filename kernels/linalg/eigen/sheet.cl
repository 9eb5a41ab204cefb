// What the stages of an eigenproblem share. They follow the steps that the CPU's code explains,
// with a launch for each. All numbers are stored as complex ones, so that one reduction serves
// every kind of matrix. The imaginary parts of a real matrix stay zero until its vectors are
// computed.

// How far a matrix has come.
typedef struct {
  double first_scale;
  double second_scale;
  uint balanced;
  ushort status;
  ushort settled;  // later launches leave it alone
} Progress;

typedef struct {
  uint n;  // 0 if it has settled, which leaves every loop empty
  global Progress* progress;
  global Complex* values;
  global Complex* work;  // 2 n
  global double* weights;
  global uint* origins;  // of the rows and the columns
  global Complex* a;
  global Complex* z;  // the basis, with one vector in each row
  global Complex* x;  // eigenvectors of the triangle, with one in each column
} Sheet;

#define A(i, j) s.a[(i) * s.n + (j)]
#define Z(i, j) s.z[(i) * s.n + (j)]
#define X(i, j) s.x[(i) * s.n + (j)]

Sheet sheet_at(global Complex* sheets, uint n, bool afresh) {
  global Complex* const start = sheets + OWN * ((VECTORS ? 3 : 1) * n * n + 4 * n + 2);
  Sheet s;
  s.progress = (global Progress*)start;
  s.n = afresh || !s.progress->settled ? n : 0;
  s.values = start + 2;
  s.work = s.values + n;
  s.weights = (global double*)(s.work + 2 * n);
  s.origins = (global uint*)(s.weights + n);
  s.a = s.work + 3 * n;
  s.z = s.a + VECTORS * n * n;
  s.x = s.z + VECTORS * n * n;
  return s;
}

Complex phase_of(Complex x) {
  x *= scale_for(complex_size(x));
  return complex_size(x) == 0 ? (Complex)(1, 0) : x / sqrt(squared(x));
}

typedef struct {
  Complex a, b;
  double length;
} Rotation;

Rotation zeroing(Complex x, Complex y) {
  const double scale = scale_for(complex_size(x) + complex_size(y));
  const double length = sqrt(squared(x * scale) + squared(y * scale));
  const Rotation rotation = {length == 0 ? (Complex)(1, 0) : x * scale / length,
                             length == 0 ? (Complex)0 : y * scale / length, length / scale};
  return rotation;
}
