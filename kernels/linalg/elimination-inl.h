// Gaussian elimination with partial pivoting, in blocks of columns.
//
// For each block, a panel holds its columns, each one contiguous, and turns them into multipliers.
// The pivots' rows are brought up to date and copied out. Then one pass over the other rows adds
// all their multiples, from tiles that stay in registers. Rows change places by their pointers.
//
// A solve clears only below the pivots, and ends with back substitution. An inverse also clears
// above them (Gauss-Jordan), while the columns of the identity move into those that fall free.
#if defined(EBBWORK_KERNELS_LINALG_ELIMINATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ELIMINATION_INL_H
#undef EBBWORK_KERNELS_LINALG_ELIMINATION_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ELIMINATION_INL_H
#endif

#include <numeric>

#include "kernels/linalg/elimination.h"
#include "kernels/linalg/loops-inl.h"
#include "src/base/yield.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE {

// Adds multiples of the first `depth` pivots' rows to other rows.
template <Scalar T>
struct Tiles {
  static constexpr std::size_t kParts = kIsComplex<T> ? 2 : 1;

  T* const* rows;
  Lines<const T> multipliers;
  Lines<const T> pivot_rows;
  std::size_t depth;

  // Updates `Rows` rows, starting at row i. It calls `meanwhile` before each whole tile.
  template <std::size_t Rows, std::size_t Vectors, class Meanwhile>
  HWY_INLINE void add(std::size_t i, Range columns, const Meanwhile& meanwhile) const {
    std::size_t j = columns.begin;
    for (; j + Vectors * kStep<T> <= columns.end; j += Vectors * kStep<T>) {
      meanwhile();
      add_one<Rows, Vectors>(i, j);
    }
    for (; j + 2 * kStep<T> <= columns.end; j += 2 * kStep<T>) add_one<Rows, 2>(i, j);
    if (j < columns.end) add_one<Rows, 1>(i, j);
  }

  template <std::size_t Rows, std::size_t Vectors>
  HWY_INLINE void add_one(std::size_t i, std::size_t j) const {
    const auto place = [&](std::size_t n) {
      return rows[i + n / Vectors] + j + n % Vectors * kStep<T>;
    };
    std::array<Doubles, Rows * Vectors> sums;
    unrolled<Rows * Vectors>([&](std::size_t n) HWY_ATTR { sums[n] = load(place(n)); });
    const auto* factors = reinterpret_cast<const double*>(multipliers.first + i);
    const T* source = pivot_rows.first + j;
    // For complex numbers, `hop` alternates between the distance to the imaginary part and the
    // distance from there to the next column's real part.
    std::size_t hop = kIsComplex<T> ? 1 : multipliers.stride;
    const std::size_t other_hop = kIsComplex<T> ? hop ^ (2 * multipliers.stride - 1) : 0;
    for (std::size_t left = depth * kParts; left > 0; --left) {
      std::array<Doubles, Vectors> terms;
      unrolled<Vectors>([&](std::size_t n)
                            HWY_ATTR { terms[n] = in_register(load(source + n * kStep<T>)); });
      unrolled<Rows * Vectors>([&](std::size_t n) HWY_ATTR {
        sums[n] =
            hn::MulAdd(hn::Set(kWide, factors[n / Vectors * kParts]), terms[n % Vectors], sums[n]);
      });
      source += pivot_rows.stride;
      factors += std::exchange(hop, hop ^ other_hop);
    }
    std::array<T*, Rows> starts{};
    unrolled<Rows>([&](std::size_t n) { starts[n] = place(n * Vectors); });
    unrolled<Rows * Vectors>([&](std::size_t n) HWY_ATTR {
      store(sums[n], starts[n / Vectors] + n % Vectors * kStep<T>);
    });
  }
};

template <Scalar T>
class BlockElimination : public Elimination<T> {
public:
  explicit BlockElimination(std::size_t block) : Elimination<T>(toolkit()), block_(block) {}

  void run(const LinalgProblem& problem, const Operands& operands) override {
    n_ = problem.size;
    inverting_ = problem.operation == Operation::kInverse;
    width_ = whole_vectors(inverting_ ? n_ : n_ + problem.columns + 1);
    a_.shape(n_ + 1, width_);
    panel_.shape(block_, n_ + kTileRows);
    pivot_rows_.shape(std::min(block_, n_) * kParts, width_);
    x_.shape(2, n_);
    rows_.assign(n_ + kTileRows, a_[n_]);
    origins_.resize(n_);
    pivots_.resize(n_);
    batch_end_ = operands.matrices.data() + operands.matrices.size();
    Solver::run(problem, operands);
  }

private:
  using typename Elimination<T>::Outcome;

  static constexpr std::size_t kParts = kIsComplex<T> ? 2 : 1;
  static constexpr std::size_t kTileVectors = 3;
  static constexpr std::size_t kTileRows = kRegisters / 4;

  static std::size_t whole_vectors(std::size_t count) {
    return (count + kStep<T> - 1) / kStep<T> * kStep<T>;
  }

  [[nodiscard]] std::unique_ptr<Elimination<T>> clone() const override {
    return std::make_unique<BlockElimination>(block_);
  }

  double take_in(const LinalgProblem& problem, const Operands& one) override {
    const std::size_t n = n_;
    const std::size_t columns = problem.columns;
    const T* from = array_of<const T>(one.matrices).data();
    const T* sides = array_of<const T>(one.sides).data();
    Largest most{};
    for (std::size_t i = 0; i < n; ++i, from += n, sides += columns) {
      T* const row = rows_[i] = a_[i];
      origins_[i] = i;
      store(hn::Zero(kWide), row + width_ - kStep<T>);
      Largest most_in_row{};
      const auto copy = [&](std::size_t j) HWY_ATTR {
        const Doubles values = load(from + j);
        store(values, row + j);
        most_in_row.add(values);
      };
      if (n < kStep<T>) {
        for (std::size_t j = 0; j < n; ++j) {
          row[j] = from[j];
          most_in_row.add(hn::Set(kWide, std::real(from[j])));
          if constexpr (kIsComplex<T>) most_in_row.add(hn::Set(kWide, std::imag(from[j])));
        }
      } else {
        // The last vector may overlap the one before.
        for (std::size_t j = 0; j + kStep<T> < n; j += kStep<T>) copy(j);
        copy(n - kStep<T>);
      }
      for (std::size_t j = 0; j < columns; ++j) row[n + j] = sides[j];
      if (!inverting_) row[n + columns] = probe_element(i, most_in_row.value());
      most.add(most_in_row);
    }
    return most.value();
  }

  std::optional<Outcome> eliminate(const LinalgProblem& problem, const Operands& one) override {
    const std::byte* const next = one.matrices.data() + one.matrices.size();
    ahead_ = one.results;
    further_ahead_ = {next, std::min<std::size_t>(one.matrices.size(), batch_end_ - next)};

    for (std::size_t first = 0; first < n_; first += block_) {
      const Range block{first, std::min(first + block_, n_)};
      const std::size_t start = inverting_ ? 0 : first;
      fill_panel(block, start);
      if (!factor_panel(block, start)) return std::nullopt;
      prepare_pivot_rows(block, start);
      if (inverting_ || block.end < n_)
        update_rows(inverting_ ? 0 : block.end, block.end - block.begin);
      if (n_ > kLargeSize) yield();
    }
    T* const results = array_of<T>(one.results).data();
    if (inverting_) {
      store_inverse(results);
      return Outcome{pivots_, origins_, {}};
    }
    // The probe is the last column, so its solution is the one that stays in x_.
    const std::size_t columns = problem.columns;
    if (columns % 2 == 0) substitute<1>(0, columns, results);
    for (std::size_t j = 1 - columns % 2; j < columns; j += 2) {
      substitute<2>(j, columns, results);
      if (j % kLargeSize >= kLargeSize - 2) yield();
    }
    return Outcome{pivots_, origins_, {x_[1], n_}};
  }

  // Copies a cache line of each row at a time, even if that reaches into the padding.
  HWY_NOINLINE void fill_panel(Range block, std::size_t start) {
    constexpr std::size_t kLine = kCacheLine / sizeof(T);
    const std::size_t stride = panel_.stride();
    const std::size_t end = n_;
    const bool clearing = inverting_;
    T* const* const rows = rows_.data();
    for (std::size_t j = block.begin; j < block.end; j += kLine) {
      T* const columns = panel_[j - block.begin];
      unrolled<kLine>([&](std::size_t q) HWY_ATTR {
        store(hn::Zero(kWide), columns + q * stride + whole_vectors(end) - kStep<T>);
      });
      for (std::size_t i = start; i < end; ++i) {
        T* const from = rows[i] + j;
        unrolled<kLine>(
            [&](std::size_t q) { hwy::CopyBytes<sizeof(T)>(from + q, columns + q * stride + i); });
        if (!clearing) continue;
        unrolled<kLine / kStep<T>>([&](std::size_t n)
                                       HWY_ATTR { store(hn::Zero(kWide), from + n * kStep<T>); });
      }
    }
  }

  // Returns false if it meets a pivot of zero.
  HWY_NOINLINE bool factor_panel(Range block, std::size_t start) {
    const std::size_t count = block.end - block.begin;
    const std::size_t end = n_;
    for (std::size_t q = 0; q < count; ++q) {
      const std::size_t k = block.begin + q;
      T* const column = panel_[q];
      const std::size_t best = find_pivot(column, k);
      const T pivot = pivots_[k] = column[best];
      if (pivot == T()) return false;
      for (std::size_t other = 0; other < count; ++other) {
        std::swap(panel_[other][k], panel_[other][best]);
      }
      std::swap(rows_[k], rows_[best]);
      std::swap(origins_[k], origins_[best]);
      column[k] = 0;

      const Divisor divisor(pivot);
      const Factor<T> factor(divisor.factor);
      const Doubles norm = hn::Set(kWide, -divisor.norm);
      for (std::size_t i = start; i < end; i += kStep<T>) {
        store(factor.times(load(column + i)) / norm, column + i);
      }
      std::size_t later = q + 1;
      for (; later + 2 <= count; later += 2) update_columns<2>(later, column, k, {start, end});
      if (later < count) update_columns<1>(later, column, k, {start, end});
    }
    return true;
  }

  template <std::size_t Count>
  HWY_INLINE void update_columns(std::size_t q, const T* multipliers, std::size_t k, Range rows) {
    std::array<T*, Count> columns{};
    std::array<Factor<T>, Count> heads;
    unrolled<Count>([&](std::size_t n) HWY_ATTR {
      columns[n] = panel_[q + n];
      heads[n] = Factor<T>(columns[n][k]);
    });
    for (std::size_t i = rows.begin; i < rows.end; i += kStep<T>) {
      const Doubles shared = load(multipliers + i);
      unrolled<Count>([&](std::size_t n) HWY_ATTR {
        store(heads[n].add_to(load(columns[n] + i), shared), columns[n] + i);
      });
    }
  }

  // The index is stored in the lowest bits of each magnitude, so that one running maximum finds
  // both.
  [[nodiscard]] std::size_t find_pivot(const T* column, std::size_t k) const {
    constexpr std::int64_t kIndexBits = 0xFFFF;
    static_assert(2 * kLargestSide < kIndexBits);
    const hn::RebindToSigned<Wide> words;
    const std::size_t start = k / kStep<T> * kStep<T>;
    const Doubles kept = hn::BitCast(kWide, hn::Set(words, ~kIndexBits));
    auto ranks = hn::Set(words, kIndexBits) - hn::Iota(words, start * kParts);
    const auto keys_at = [&](std::size_t i) HWY_ATTR {
      const Doubles parts = hn::Abs(load(column + i));
      const Doubles sizes = kIsComplex<T> ? parts + swapped(parts) : parts;
      const Doubles keys = hn::Or(hn::And(sizes, kept), hn::BitCast(kWide, ranks));
      ranks = ranks - hn::Set(words, hn::MaxLanes(words));
      return keys;
    };
    Doubles most = hn::IfThenZeroElse(hn::FirstN(kWide, (k - start) * kParts), keys_at(start));
    for (std::size_t i = start + kStep<T>; i < n_; i += kStep<T>) most = hn::Max(most, keys_at(i));
    const auto key = std::bit_cast<std::int64_t>(hn::GetLane(hn::MaxOfLanes(kWide, most)));
    // An overflow may have left NaNs.
    return std::clamp<std::size_t>((~key & kIndexBits) / kParts, k, n_ - 1);
  }

  // A complex row is also stored multiplied by i. A complex multiple of the row is then a sum of
  // real multiples of those two.
  HWY_NOINLINE void prepare_pivot_rows(Range block, std::size_t start) {
    for (std::size_t k = block.begin; k < block.end; ++k) {
      const std::size_t q = k - block.begin;
      T* const row = rows_[k];
      if (inverting_) row[k] = 1;
      if (q > 0) tiles(q).template add<1, 2 * kTileVectors>(k, {start, width_}, [] {});
      for (std::size_t earlier = 0; earlier < q; ++earlier) panel_[earlier][k] = 0;
      T* const copy = pivot_rows_[q * kParts];
      T* const turned = copy + pivot_rows_.stride();
      for (std::size_t j = start, end = width_; j < end; j += kStep<T>) {
        const Doubles values = load(row + j);
        store(values, copy + j);
        if constexpr (kIsComplex<T>) store(real_parts_negated(swapped(values)), turned + j);
      }
    }
  }

  [[nodiscard]] Tiles<T> tiles(std::size_t depth) const {
    return {rows_.data(), panel_.lines(), pivot_rows_.lines(), depth};
  }

  // Updates the rows and the columns from `first` on. It works in strips that are narrow enough for
  // the pivots' rows to fit the L1 cache.
  HWY_NOINLINE void update_rows(std::size_t first, std::size_t depth) {
    constexpr std::size_t kStrip = 12 * kTileVectors * kStep<T>;
    const Tiles<T> all = tiles(depth);
    const std::size_t n = n_;
    const std::size_t width = width_;
    for (std::size_t j = first; j < width; j += kStrip) {
      for (std::size_t i = first; i < n; i += kTileRows) {
        all.template add<kTileRows, kTileVectors>(i, {j, std::min(j + kStrip, width)},
                                                  [this] { fetch_ahead(); });
      }
    }
  }

  // Prefetches the result's memory and the next matrix while the tiles are being computed.
  HWY_INLINE void fetch_ahead() {
    constexpr std::size_t kLines = kTileRows * hn::MaxLanes(kWide) / 8;
    if (ahead_.size() < kLines * kCacheLine) {
      ahead_ = std::exchange(further_ahead_, {});
      return;
    }
    unrolled<kLines>([&](std::size_t n) { __builtin_prefetch(&ahead_[n * kCacheLine], 0, 2); });
    ahead_ = ahead_.subspan(kLines * kCacheLine);
  }

  HWY_NOINLINE void store_inverse(T* inverse) const {
    const std::size_t n = n_;
    const std::size_t* const origins = origins_.data();
    for (std::size_t i = 0; i < n; ++i, inverse += n) {
      const T* const row = rows_[i];
      const T reciprocal = Divisor(pivots_[i]).into(1);
      const Factor<T, Narrow> factor(reciprocal);
#pragma GCC unroll 2
      for (std::size_t j = 0; j < n; ++j) {
        if constexpr (kIsComplex<T>) {
          store(factor.fused_times(load<Narrow>(row + j)), inverse + origins[j]);
        } else {
          inverse[origins[j]] = reciprocal * row[j];
        }
      }
    }
  }

  // Does back substitution for `Count` columns, starting at column j. Each unknown waits for the
  // one before it, so a second column takes little more time.
  template <std::size_t Count>
  HWY_NOINLINE void substitute(std::size_t j, std::size_t columns, T* solution) {
    unrolled<Count>([&](std::size_t c) { std::fill_n(x_[c], whole_vectors(n_), T()); });
    for (std::size_t k = n_; k-- > 0;) {
      const T* const row = rows_[k];
      std::array<Dot<T>, Count> dots{};
      // The unknown that has just been found comes last, so the rest need not wait for it.
      for (std::size_t i = whole_vectors(n_); i > k + 1; i -= kStep<T>) {
        unrolled<Count>([&](std::size_t c) HWY_ATTR {
          dots[c].add(load(row + i - kStep<T>), load(x_[c] + i - kStep<T>));
        });
      }
      const Divisor pivot(pivots_[k]);
      unrolled<Count>([&](std::size_t c) HWY_ATTR {
        const T unknown = x_[c][k] = pivot.into(row[n_ + j + c] - dots[c].total());
        if (j + c < columns) solution[k * columns + j + c] = unknown;
      });
    }
  }

  std::size_t block_;  // whole vectors
  std::size_t n_ = 0;
  std::size_t width_ = 0;  // with the right-hand sides and the probe, in whole vectors
  bool inverting_ = false;

  Sheet<T> a_;  // and one more row, for the tiles that reach beyond the last
  Sheet<T> panel_;
  Sheet<T> pivot_rows_;
  Sheet<T> x_;
  std::vector<T*> rows_;
  std::vector<std::size_t> origins_;
  std::vector<T> pivots_;

  const std::byte* batch_end_ = nullptr;
  ByteView ahead_;
  ByteView further_ahead_;
};

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
