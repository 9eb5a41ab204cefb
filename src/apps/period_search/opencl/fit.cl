// What the kernels of a fit share. One launch does one part of a step for a whole batch of fits,
// and each work-group serves one fit. fit.cpp has the order of the launches.
//
// The host defines ITEMS, the size of a work-group; FACETS, the number in one octant of the mesh;
// HARMONICS; and PARITIES, which lists the parity of each harmonic.

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define KERNEL kernel __attribute__((reqd_work_group_size(ITEMS, 1, 1))) void
// Without inlining, an array or a struct that is passed to a function cannot stay in registers.
#define HELPER static inline __attribute__((always_inline))

#define ITEM ((uint)get_local_id(0))
// One call may be cut into several launches, each with its own offset.
#define GROUP ((uint)(get_group_id(0) + get_global_offset(0) / ITEMS))
#define SHARE(i, begin, end) for (uint i = (begin) + ITEM; i < (end); i += ITEMS)
#define SYNC barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

// These match model.h and observations.h.
enum { COLATITUDE, LONGITUDE, SPIN, SURGE, SURGE_WIDTH, SLOPE, LOG_LAMBERT, SHAPE };
#define PARAMETERS (SHAPE + HARMONICS)
#define LEAST_COSINE 1e-8
#define BATCH 8

typedef struct {
  double day[BATCH];
  double brightness[BATCH];
  double phase_angle[BATCH];
  double sun[3][BATCH];
  double observer[3][BATCH];
} PointBatch;

typedef struct {
  ulong first_batch;
  ulong points;
  uchar absolute;
  double total_brightness;
  double residual_scale;
} Curve;

// An equation has its residual, and then a derivative for each parameter, even for a fixed one.
#define RESIDUAL 0
#define BY(parameter) (1 + (parameter))
#define COLUMNS BY(PARAMETERS)

// These three match the structs of the same names in fit.h and fit.cpp.
typedef struct {
  double squared_residuals;
  double gap[3];
  double total_area;
} Evaluation;

typedef struct {
  Evaluation current;
  Evaluation latest;
  double damping;
  double record;
  double gain;
  uint evaluations;
  ushort moved;
  ushort finished;
} FitState;

typedef struct {
  double epoch_angle;
  double gap_scale;
  double damping_factor;
  double least_gain;
  ulong low_free;  // a bit for each parameter
  ulong high_free;
  uint least_steps;
  uint most_steps;
  uint points;
  uint curves;
  uint batches;
  uint chunks;  // the normal equations are summed in this many parts
  uint chunk_batches;
  // Where each array of a Fit starts in its workspace, and where that ends.
  uint brightness;
  uint scores;
  uint shifts;
  uint equations;
  uint sums;
  uint matrix;
  uint end;
} Setup;

// What follows from the trial parameters, whatever the point.
typedef struct {
  double tilt[3][3];  // see towards_pole()
  double lambert;
  double areas[FACETS][8];  // of images 0 to 3, and then of their opposites
  double area_parts[FACETS][8];  // the same, by parity; see part_of()
} Body;

// How the model fits one curve.
typedef struct {
  double scale;  // it gives the model the observed mean of a relative curve
  double squared_residuals;
} Score;

typedef struct {
  global FitState* state;
  global double* accepted;  // [PARAMETERS]
  global double* trial;     // [PARAMETERS]
  global Body* body;
  global double* brightness;  // [point], with the padding of each curve's last batch
  global Score* scores;       // [curve]
  global double* shifts;      // [curve][COLUMNS]
  global double* equations;   // [batch][COLUMNS][BATCH], with one more batch for the gap
  global double* sums;        // [chunk][the packed triangle]
  global double* matrix;      // a packed triangle, unless local memory holds that
} Fit;

// Every kernel takes these. A facet is its normal and its area on the sphere.
//   harmonics: [FACETS][HARMONICS]
#define ARGUMENTS                                                                        \
  Setup setup, global FitState *states, global double *parameters, global double *workspaces, \
      global const PointBatch *restrict batches, global const Curve *restrict curves,    \
      global const double4 *restrict facets, global const double *restrict harmonics

#define FIT(number) fit_at(setup, states, parameters, workspaces, number)

HELPER Fit fit_at(Setup setup, global FitState* states, global double* parameters,
                  global double* workspaces, uint number) {
  global double* const own = workspaces + (ulong)number * setup.end;
  Fit fit;
  fit.state = states + number;
  fit.accepted = parameters + number * 2 * PARAMETERS;
  fit.trial = fit.accepted + PARAMETERS;
  fit.body = (global Body*)own;
  fit.brightness = own + setup.brightness;
  fit.scores = (global Score*)(own + setup.scores);
  fit.shifts = own + setup.shifts;
  fit.equations = own + setup.equations;
  fit.sums = own + setup.sums;
  fit.matrix = own + setup.matrix;
  return fit;
}

// Half of all steps are rejected, and those keep the equations that they had.
HELPER bool needs_equations(Fit fit) { return fit.state->moved && !fit.state->finished; }

HELPER uint end_batch(global const Curve* curve) {
  return curve->first_batch + (curve->points + BATCH - 1) / BATCH;
}

HELPER uint curve_of(uint batch, global const Curve* curves, uint count) {
  uint first = 0;
  while (count > 1) {
    const uint step = count / 2;
    if (curves[first + step].first_batch <= batch) first += step;
    count -= step;
  }
  return first;
}

// Every work-item of the group must call it. `parts` has ITEMS elements.
HELPER double group_sum(double own, local double* parts) {
  SYNC;
  parts[ITEM] = own;
  for (uint distance = ITEMS / 2; distance > 0; distance /= 2) {
    SYNC;
    if (ITEM < distance) parts[ITEM] += parts[ITEM + distance];
  }
  SYNC;
  return parts[0];
}
