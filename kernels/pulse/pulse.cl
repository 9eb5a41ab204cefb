// One work-item folds one window at one period, through all its levels, and stores no sums.
//
// A sum at level k is two sums at level k - 1, so a fold is a forest of binary trees, which is
// walked depth first. That takes no barrier, and no reduction for each fold.
//
// ACROSS_BINS   Neighbouring work-items have neighbouring bins, and read the spectrogram itself.
// otherwise     They have neighbouring periods, and read nearby points of a transposed copy.
// STAGED        A work-group first copies its window to local memory.

#ifdef STAGED
#define SPACE local
#else
#define SPACE global
#endif

// Trees up to this level are summed by straight code. The host defines MOST_LEVELS.
#define UNROLLED 3

// The scale brings a window to a mean of 1.
KERNEL scale_windows(global const float* power, Windows all, global float* scales,
                     global int* scores) {
  local float parts[ITEMS];
  const Window window = window_in_strip(all);
  const float mean = survey(power, all, window, parts).x;
  if (window.lane != 0 || !window.exists) return;
  scales[window.number] = mean > 0 ? 1 / mean : 0;
  scores[window.number] = 0;
}

// Gives columns[pair][searched bin][row], in squares of 32.
KERNEL transpose(global const float* power, Windows all, global float* columns) {
  local float square[32][33];
  const uint across = (all.searched_bins + 31) / 32;
  const uint down = (all.rows + 31) / 32;
  const uint first_bin = group_id() % across * 32;
  const uint first_row = group_id() / across % down * 32;
  const uint pair = group_id() / across / down;
  const uint x = local_id() % 32;
  for (uint y = local_id() / 32; y < 32; y += ITEMS / 32) {
    if (first_row + y >= all.rows || first_bin + x >= all.searched_bins) continue;
    square[y][x] =
        power[(pair * all.rows + first_row + y) * all.bins + all.first_bin + first_bin + x];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint y = local_id() / 32; y < 32; y += ITEMS / 32) {
    if (first_row + x >= all.rows || first_bin + y >= all.searched_bins) continue;
    columns[(pair * all.searched_bins + first_bin + y) * all.rows + first_row + x] = square[x][y];
  }
}

// Distances here are counted in floats, so they are a number of points times the pitch.
typedef struct {
  uint stretches;
  uint length;  // of level 0, in points
  uint pitch;
  uint offsets[5];
  uint halves[UNROLLED + 1];  // between the two parts of a sum at each level
  float tops[MOST_LEVELS + 1];  // the greatest sum of each level
} Fold;

HELPER uint half_at(const Fold* fold, uint level) {
  return ((fold->length >> (level - 1)) - (fold->length >> level)) * fold->pitch;
}

// Folds are numbered in the order of for_each_fold() in folds.h. The loops unroll, so the divisors
// are constants.
HELPER Fold fold_numbered(uint period, uint window, uint pitch) {
  Fold fold = {0};
  fold.pitch = pitch;
#pragma unroll
  for (uint s = 3; s <= 5; ++s) {
    const uint highest = (s - 1) * window / s;
    const uint count = highest - (s - 1) * window / (s + 1);
    if (period < count) {
      const uint numerator = highest - period;
      fold.stretches = s;
      fold.length = numerator / (s - 1);
      // With s as its bound, rusticl does not unroll this loop, and the fold leaves the registers.
#pragma unroll
      for (uint h = 1; h < 5; ++h) {
        if (h < s) fold.offsets[h] = (2 * h * numerator + s - 1) / (2 * (s - 1)) * pitch;
      }
    }
    period -= count;
  }
#pragma unroll
  for (uint level = 1; level <= UNROLLED; ++level) fold.halves[level] = half_at(&fold, level);
  return fold;
}

HELPER float sum0(Fold* fold, SPACE const float* at) {
  float sum = at[0] + at[fold->offsets[1]] + at[fold->offsets[2]];
  if (fold->stretches > 3) sum += at[fold->offsets[3]];
  if (fold->stretches > 4) sum += at[fold->offsets[4]];
  fold->tops[0] = max(fold->tops[0], sum);
  return sum;
}

#define DEFINE_SUM(level, below)                                                          \
  HELPER float sum##level(Fold* fold, SPACE const float* at) {                            \
    const float sum = sum##below(fold, at) + sum##below(fold, at + fold->halves[level]); \
    fold->tops[level] = max(fold->tops[level], sum);                                      \
    return sum;                                                                           \
  }
DEFINE_SUM(1, 0)
DEFINE_SUM(2, 1)
DEFINE_SUM(3, 2)

// Walks a tree of any higher level. The bits of `leaf` say which sums wait for their second part.
// Loops over the levels are unrolled, since an array stays in registers only if its indices are
// constants.
HELPER void walk(Fold* fold, SPACE const float* at, uint level) {
  float waiting[MOST_LEVELS] = {0};
  for (uint leaf = 0; leaf < 1u << (level - UNROLLED); ++leaf) {
    float sum = sum3(fold, at);
#pragma unroll
    for (uint k = UNROLLED; k < MOST_LEVELS; ++k) {
      const bool second = (leaf >> (k - UNROLLED) & 1) != 0;
      sum += second ? waiting[k] : 0;
      waiting[k] = sum;
      at += second ? -(int)half_at(fold, k + 1) : (int)half_at(fold, k + 1);
      if (!second) break;
      fold->tops[k + 1] = max(fold->tops[k + 1], sum);
    }
  }
}

HELPER float score_of(float top, uint terms, float threshold) {
  return (top - terms) / (threshold - terms);
}

HELPER float best_score(Fold* fold, SPACE const float* points, uint levels, float scale,
                        global const float* thresholds) {
  // Walks the tree under each root. The roots are all the sums of the last level, and the middle
  // sum of any level of odd length, which the next level leaves out.
  for (uint level = 0; level < levels; ++level) {
    const uint length = fold->length >> level;
    const bool last = level == levels - 1;
    for (uint i = last ? 0 : length / 2; i < (last ? length : (length + 1) / 2); ++i) {
      SPACE const float* const at = points + i * fold->pitch;
      if (level == 0) {
        sum0(fold, at);
      } else if (level == 1) {
        sum1(fold, at);
      } else if (level == 2) {
        sum2(fold, at);
      } else {
        walk(fold, at, level);
      }
    }
  }

  float best = 0;
#pragma unroll
  for (uint level = 0; level < MOST_LEVELS; ++level) {
    if (level >= levels) continue;
    best =
        max(best, score_of(fold->tops[level] * scale, fold->stretches << level, thresholds[level]));
  }
  return best;
}

// Each window has `seats` work-items, of which the first `periods` have work.
KERNEL fold_windows(global const float* values, Windows all, uint periods, uint seats, uint levels,
                    global const float* thresholds, global const float* scales, float least,
                    global int* scores, local float* stage) {
#ifdef ACROSS_BINS
  const uint period = item_id() / all.searched_bins % seats;
  const Window window =
      window_numbered(all, item_id() / all.searched_bins / seats * all.searched_bins +
                               item_id() % all.searched_bins);
  global const float* const source = values + window.start;
  const uint pitch = all.bins;
#else
  const uint period = item_id() % seats;
  const Window window = window_numbered(all, item_id() / seats);
  global const float* const source =
      values + (window.pair * all.searched_bins + window.bin - all.first_bin) * all.rows +
      start_of(all, window.index);
  const uint pitch = 1;
#endif

#ifdef STAGED
  for (uint i = local_id(); i < all.window; i += ITEMS) stage[i] = source[i];
  barrier(CLK_LOCAL_MEM_FENCE);
  local const float* const points = stage;
#else
  global const float* const points = source;
#endif

  const float scale = scales[window.number];
  if (!window.exists || period >= periods || scale == 0) return;
  Fold fold = fold_numbered(period, all.window, pitch);
  const float score = best_score(&fold, points, levels, scale, thresholds + period * levels);
  // Positive floats sort like their bits.
  if (score > least) atomic_max(&scores[window.number], as_int(score));
}

KERNEL collect_pulses(global const int* scores, Windows all, global Tally* hits, Label label) {
  const Window window = window_numbered(all, item_id());
  const float score = as_float(scores[window.number]);
  if (window.exists && score > 0) {
    record(hits, label, window.pair, window.bin, window.index, (float3)(score, 0, 0));
  }
}
