// Takes the rows of the Jacobian to the normal equations a tile at a time, while they are cached.
//
// A relative curve is scaled to its observed mean. So each of its rows must lose the point's
// brightness times the sum of all its rows, over the sum of all its brightnesses. That ratio is
// known only after the last tile. Correcting the normal equations for all of it then would cancel
// digits that the fit needs. So the rows lose an estimate that is made from the first tile, and
// only what that leaves is corrected, as in the shifted algorithm for a variance.
#if defined(EBBWORK_PERIOD_SEARCH_JACOBIAN_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_PERIOD_SEARCH_JACOBIAN_INL_H
#undef EBBWORK_PERIOD_SEARCH_JACOBIAN_INL_H
#else
#define EBBWORK_PERIOD_SEARCH_JACOBIAN_INL_H
#endif

#include <numeric>

#include "src/apps/period_search/fit/normal_equations-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::period_search::HWY_NAMESPACE {

// A batch of points has a Column for each parameter's derivative, and then these.
inline constexpr std::size_t kResidualColumn = kMostParameters;
inline constexpr std::size_t kZeroColumn = kMostParameters + 1;
inline constexpr std::size_t kColumns = kMostParameters + 2;

template <std::size_t kRows>
class Jacobian {
public:
  explicit Jacobian(const FreeParameters& free)
      : equations_(free.size()),
        tile_(kTile, free.size() + 1),
        curve_(kCurveRows, free.size() + 1),
        sources_(tile_.stride(), kZeroColumn) {
    for (std::size_t i = 0; i < free.size(); ++i) sources_[i] = free[i];
    sources_[free.size()] = kResidualColumn;
  }

  [[nodiscard]] NormalEquations<kRows>& equations() { return equations_; }

  void begin_curve(bool relative) {
    relative_ = relative;
    shift_known_ = false;
    total_brightness_ = total_square_ = 0;
    curve_.clear();
  }

  // The first `count` points are real. Only the last batch of a curve may have fewer than kBatch.
  //   columns: [kColumns][kBatch]
  void add_batch(const Matrix& columns, const Column& brightness, std::size_t count) {
    if (filled_ == kTile) flush();
    const double* HWY_RESTRICT const from = columns[0];
    double* HWY_RESTRICT const to = tile_[filled_];
    const std::size_t stride = tile_.stride();
    for (std::size_t first = 0; first < stride; first += kLanes) {
      for (std::size_t lane = 0; lane < kBatch; lane += kLanes) {
        Square square;
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < kLanes; ++i) {
          square[i] = load(from + sources_[first + i] * kBatch + lane);
        }
        transpose(square);
        HWY_UNROLL(8)
        for (std::size_t i = 0; i < kLanes; ++i) store(square[i], to + (lane + i) * stride + first);
      }
    }
    std::ranges::copy(brightness, &brightness_[filled_]);
    filled_ += count;
  }

  void end_curve() {
    flush();
    if (!relative_) return;
    // Each row has yet to lose its brightness times `rest`. That changes the normal equations by
    // the two outer products of -rest and `weighted`.
    for (std::size_t i = 0; i < equations_.unknowns(); ++i) {
      const double rest = total_brightness_ == 0 ? 0 : curve_[kTotal][i] / total_brightness_;
      curve_[kWeighted][i] -= total_square_ / 2 * rest;
      curve_[kTotal][i] = curve_[kAgain][i] = -rest;
    }
    equations_.add(curve_[kTotal], curve_[kWeighted], 2);
  }

private:
  static constexpr std::size_t kTile = 32;
  static constexpr std::size_t kChains = 4;

  // The rows of curve_: the shift for each unit of brightness, the sum of the shifted rows, the
  // same weighted by brightness, and room for end_curve().
  enum CurveRow : std::uint8_t { kShift, kTotal, kWeighted, kAgain, kCurveRows };

  void flush() {
    if (relative_) {
      const auto points = std::span(brightness_).first(filled_);
      total_brightness_ += std::accumulate(points.begin(), points.end(), 0.0);
      total_square_ += std::inner_product(points.begin(), points.end(), points.begin(), 0.0);
      if (!std::exchange(shift_known_, true)) estimate_shift();
      shift_tile();
    }
    equations_.add(tile_[0], tile_[0], std::exchange(filled_, 0));
  }

  // Finds the shift that makes the first tile's rows smallest. Residuals are not shifted.
  void estimate_shift() {
    if (total_square_ == 0) return;
    for (std::size_t first = 0; first < tile_.stride(); first += kLanes) {
      Doubles sum = zeros();
      for (std::size_t point = 0; point < filled_; ++point) {
        sum = hn::MulAdd(splat(brightness_[point]), load(tile_[point] + first), sum);
      }
      store(sum / splat(total_square_), curve_[kShift] + first);
    }
    curve_[kShift][equations_.unknowns()] = 0;
  }

  // This also shifts the padding of the last batch, which is harmless as that is all zeros.
  void shift_tile() {
    const std::size_t stride = tile_.stride();
    const std::size_t filled = filled_;
    for (std::size_t first = 0; first < stride; first += kLanes) {
      const Doubles shift = load(curve_[kShift] + first);
      std::array<Doubles, kChains> total = {zeros(), zeros(), zeros(), zeros()};
      std::array<Doubles, kChains> weighted = {zeros(), zeros(), zeros(), zeros()};
      double* HWY_RESTRICT entry = tile_[0] + first;
      for (std::size_t point = 0; point < filled; point += kChains) {
        HWY_UNROLL(4)
        for (std::size_t chain = 0; chain < kChains; ++chain, entry += stride) {
          const Doubles brightness = splat(brightness_[point + chain]);
          const Doubles shifted = hn::NegMulAdd(brightness, shift, load(entry));
          store(shifted, entry);
          total[chain] += shifted;
          weighted[chain] = hn::MulAdd(brightness, shifted, weighted[chain]);
        }
      }
      add_chains(total, curve_[kTotal] + first);
      add_chains(weighted, curve_[kWeighted] + first);
    }
  }

  static HWY_INLINE void add_chains(const std::array<Doubles, kChains>& chains, double* to) {
    store(load(to) + ((chains[0] + chains[1]) + (chains[2] + chains[3])), to);
  }

  NormalEquations<kRows> equations_;
  Matrix tile_;  // [point][unknown]
  std::array<double, kTile> brightness_ = {};
  std::size_t filled_ = 0;
  Matrix curve_;
  std::vector<std::size_t> sources_;  // the Column for each entry of a row
  bool relative_ = false;
  bool shift_known_ = false;
  double total_brightness_ = 0;
  double total_square_ = 0;
};

}  // namespace ebbwork::period_search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
