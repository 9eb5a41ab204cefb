// Accepts or rejects a fit's trial, and counts its steps. It follows FitProblem::Kernel::run().

// A work-group for each curve of each fit.
KERNEL score_curves(ARGUMENTS) {
  local double parts[ITEMS];
  const Fit fit = FIT(GROUP / setup.curves);
  if (fit.state->finished) return;
  global const Curve* const curve = curves + GROUP % setup.curves;
  const uint first = curve->first_batch * BATCH;
  const uint end = first + curve->points;
  double total = 0;
  SHARE(point, first, end) total += fit.brightness[point];
  total = group_sum(total, parts);
  Score score = {curve->absolute ? 1 : curve->total_brightness / total, 0};
  SHARE(point, first, end) {
    const double observed = batches[point / BATCH].brightness[point % BATCH];
    const double residual =
        curve->residual_scale * (observed - score.scale * fit.brightness[point]);
    score.squared_residuals += residual * residual;
  }
  score.squared_residuals = group_sum(score.squared_residuals, parts);
  if (ITEM == 0) fit.scores[GROUP % setup.curves] = score;
}

HELPER double chi_square(Evaluation at, double gap_scale) {
  const double squared_gap = at.gap[0] * at.gap[0] + at.gap[1] * at.gap[1] + at.gap[2] * at.gap[2];
  return at.squared_residuals + gap_scale * gap_scale * squared_gap;
}

HELPER FitState after_trial(FitState state, Setup setup) {
  const uint steps = state.evaluations++;  // the first evaluation is no step
  state.moved = steps == 0 || chi_square(state.latest, setup.gap_scale) <
                                  chi_square(state.current, setup.gap_scale);
  if (state.moved) state.current = state.latest;
  if (steps > 0) {
    state.damping = state.moved ? state.damping / setup.damping_factor
                                : state.damping * setup.damping_factor;
    const double deviation = sqrt(state.current.squared_residuals / setup.points);
    if (state.record - deviation > 1e-10) {
      state.gain = state.record - deviation;
      state.record = deviation;
    }
  }
  state.finished =
      steps >= setup.least_steps && !(steps < setup.most_steps && state.gain > setup.least_gain);
  if (state.finished && steps == 1) state.latest.total_area = state.current.total_area;
  return state;
}

// The entries of the gap's three equations in one column. See gap_by_size() for `last_by_size`.
HELPER double3 gap_entries(uint column, double3 gap, double last_by_size, global const Body* body,
                           global const double4* facets, global const double* harmonics) {
  if (column == RESIDUAL) return -gap;
  if (column < BY(SHAPE)) return 0;
  const double first = last_by_size + gap.x;
  if (column == BY(SHAPE)) return (double3)(first, first + gap.y, first + gap.y + gap.z);
  const uint h = column - BY(SHAPE);
  double3 sums = 0;
  for (uint f = 0; f < FACETS; ++f) {
    global const double* const parts = body->area_parts[f];
    sums += harmonics[f * HARMONICS + h] * facets[f].xyz *
            (double3)(parts[part_along(0, h)], parts[part_along(1, h)], parts[part_along(2, h)]);
  }
  return sums;
}

// A work-group for each fit. If it accepts the trial, it also makes the equations of the gap.
KERNEL judge_trial(ARGUMENTS) {
  local double parts[ITEMS];
  const Fit fit = FIT(GROUP);
  FitState state = *fit.state;
  if (state.finished) return;
  double squares = 0;
  SHARE(curve, 0, setup.curves) squares += fit.scores[curve].squared_residuals;
  state.latest.squared_residuals = group_sum(squares, parts);
  state = after_trial(state, setup);
  if (ITEM == 0) *fit.state = state;
  if (!state.moved) return;

  SHARE(i, 0, PARAMETERS) fit.accepted[i] = fit.trial[i];
  global const Curve* const last = curves + setup.curves - 1;
  const double last_by_size =
      last->absolute ? fit.brightness[last->first_batch * BATCH + last->points - 1] : 0;
  const double3 gap = (double3)(state.current.gap[0], state.current.gap[1], state.current.gap[2]);
  SHARE(column, 0, COLUMNS) {
    const double3 entries = gap_entries(column, gap, last_by_size, fit.body, facets, harmonics);
    vstore8((double8)(setup.gap_scale * entries, 0, (double4)0), setup.batches * COLUMNS + column,
            fit.equations);
  }
}
