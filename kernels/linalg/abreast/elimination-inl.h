// Gaussian elimination with partial pivoting, with one matrix in each lane.
//
// The columns form strips, which are as wide as a tile, and several strips form a block. A strip is
// eliminated column by column and then applied to the rest of its block. A finished block is
// applied to each other strip in turn, which stays in the L1 cache meanwhile.
#if defined(EBBWORK_KERNELS_LINALG_ABREAST_ELIMINATION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_ABREAST_ELIMINATION_INL_H
#undef EBBWORK_KERNELS_LINALG_ABREAST_ELIMINATION_INL_H
#else
#define EBBWORK_KERNELS_LINALG_ABREAST_ELIMINATION_INL_H
#endif

#include "kernels/linalg/abreast/augmented-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast {

inline constexpr std::size_t kWidestBlock = 12;

// The rows that change places at each step of one block. The lanes choose different ones.
template <Scalar T>
class RowSwaps {
  using L = Lanes<T>;

public:
  // Chooses the pivots among rows k to n - 1 of `column`.
  HWY_INLINE void choose_pivots(const typename L::Number* column, std::size_t k, std::size_t n) {
    auto most = size_of(column[k]);
    auto index = L::all(k);
    auto chosen = index;
    for (std::size_t i = k + 1; i < n; ++i) {
      index = index + L::all(1);
      chosen = choose(size_of(column[i]) > most, index, chosen);
      most = hn::Max(most, size_of(column[i]));
    }
    const bool all = n - k <= kFewRows;
    Step& step = steps_[k % kWidestBlock];
    std::size_t count = 0;
    index = L::all(k);
    for (std::size_t i = k + 1; i < n; ++i) {
      index = index + L::all(1);
      step.lanes[count] = chosen == index;
      step.rows[count] = i;
      count += all || !hn::AllFalse(L::kTag, chosen == index) ? 1 : 0;
    }
    step.count = count;
  }

  template <std::size_t Count, class Number>
  HWY_INLINE void apply(std::size_t k, const std::array<Number*, Count>& columns) const {
    const Step& step = steps_[k % kWidestBlock];
    std::array<Number, Count> own;
    unrolled<Count>([&](std::size_t c) HWY_ATTR { own[c] = columns[c][k]; });
    for (std::size_t n = 0, count = step.count; n < count; ++n) {
      const typename L::Mask lanes = step.lanes[n];
      const std::size_t i = step.rows[n];
      unrolled<Count>([&](std::size_t c) HWY_ATTR { swap_where(lanes, own[c], columns[c][i]); });
    }
    unrolled<Count>([&](std::size_t c) HWY_ATTR { columns[c][k] = own[c]; });
  }

private:
  // If so few rows are left, it costs less to list them all than to mispredict their number.
  static constexpr std::size_t kFewRows = std::max<std::size_t>(8, L::kCount / 2 + 1);
  static constexpr std::size_t kRoom = std::max(kFewRows, L::kCount + 1);

  struct alignas(kCacheLine) Step {
    std::array<typename L::Mask, kRoom> lanes;
    std::array<std::size_t, kRoom> rows;
    std::size_t count;
  };

  std::array<Step, kWidestBlock> steps_;
};

// What the solve and the inverse share. A tile has `Side` rows and as many columns.
template <Scalar T, std::size_t Side>
class TiledElimination : public GroupSolver<T> {
public:
  // A block has whole strips, and at most kWidestBlock columns.
  TiledElimination(KernelPointer fallback, std::size_t block)
      : GroupSolver<T>(std::move(fallback)), block_(block) {}

protected:
  using L = Lanes<T>;
  using Number = typename L::Number;
  using Reals = typename L::Reals;
  using Strip = std::array<Number*, Side>;
  using Tile = std::array<Number, Side * Side>;  // column by column

  static std::size_t whole_tiles(std::size_t count) { return (count + Side - 1) / Side * Side; }

  [[nodiscard]] HWY_INLINE Strip strip_at(std::size_t j) const {
    Strip strip{};
    unrolled<Side>([&](std::size_t c) { strip[c] = a_[j + c]; });
    return strip;
  }

  static HWY_INLINE Tile load_tile(const Strip& strip, std::size_t i) {
    Tile tile;
    unrolled<Side * Side>([&](std::size_t n) HWY_ATTR { tile[n] = strip[n / Side][i + n % Side]; });
    return tile;
  }

  static HWY_INLINE void store_tile(const Tile& tile, const Strip& strip, std::size_t i) {
    unrolled<Side * Side>([&](std::size_t n) HWY_ATTR { strip[n / Side][i + n % Side] = tile[n]; });
  }

  // Adds the product of the matrix's rows from i on, in the columns `steps`, and the first rows of
  // `factors`.
  HWY_INLINE void add_product(Tile& tile, std::size_t i, Range steps,
                              const std::array<Number, Side>* factors) const {
    this->prefetch();
    for (std::size_t k = steps.begin; k < steps.end; ++k, ++factors) {
      std::array<Number, Side> multipliers;
      unrolled<Side>([&](std::size_t r) HWY_ATTR { multipliers[r] = in_register(a_[k][i + r]); });
      unrolled<Side>([&](std::size_t c) HWY_ATTR {
        const Number factor = in_register((*factors)[c]);
        unrolled<Side>([&](std::size_t r) HWY_ATTR {
          tile[c * Side + r] = plus_product(tile[c * Side + r], multipliers[r], factor);
        });
      });
    }
  }

  // NOLINTBEGIN(*-non-private-member-variables-in-classes)
  std::size_t block_;
  std::size_t n_ = 0;
  Columns<T> a_;
  RowSwaps<T> swaps_;
  // NOLINTEND(*-non-private-member-variables-in-classes)
};

// Clears below the pivots, and then substitutes back. The diagonal holds the pivots' reciprocals,
// and below it stand the multipliers.
template <class T, std::size_t Side>
class Solve final : public TiledElimination<T, Side> {
  using Base = TiledElimination<T, Side>;
  using Base::a_, Base::block_, Base::n_, Base::swaps_;
  using typename Base::L, typename Base::Number, typename Base::Strip;

public:
  using Base::Base;

private:
  void prepare(const LinalgProblem& problem) override {
    n_ = problem.size;
    a_.shape(Base::whole_tiles(n_), Base::whole_tiles(AugmentedMatrices<T>::width_of(problem)));
    systems_.aim_at(a_, problem);
  }

  typename L::Mask solve(const Operands& group) override {
    return systems_.solve(group, [this]() HWY_ATTR {
      eliminate();
      for (std::size_t j = n_; j < systems_.width(); ++j) substitute(a_[j]);
    });
  }

  void eliminate() {
    const std::size_t width = systems_.width();
    for (std::size_t first = 0; first < n_; first += block_) {
      const std::size_t end = std::min(first + block_, n_);
      std::size_t j = first;
      for (; j < end; j += Side) {
        if (j > first) apply({first, j}, j);
        eliminate_strip(j);
        // The earlier multipliers are needed only until the block's last strip has been updated.
        for (std::size_t earlier = first; earlier < j; earlier += Side)
          swap_rows({j, std::min(j + Side, end)}, Base::strip_at(earlier));
      }
      for (; j < width; j += Side) apply({first, end}, j);
    }
  }

  HWY_INLINE void swap_rows(Range steps, const Strip& strip) const {
    for (std::size_t k = steps.begin; k < steps.end; ++k) swaps_.apply(k, strip);
  }

  HWY_NOINLINE void eliminate_strip(std::size_t j) {
    const Strip strip = Base::strip_at(j);
    const std::size_t n = n_;
    unrolled<Side>([&](std::size_t q) HWY_ATTR {
      const std::size_t k = j + q;
      if (k >= n) return;
      this->prefetch();
      swaps_.choose_pivots(strip[q], k, n);
      swaps_.apply(k, strip);
      std::array<Number, Side> heads;
      unrolled<Side>([&](std::size_t c) HWY_ATTR { heads[c] = strip[c][k]; });
      strip[q][k] = reciprocal(heads[q]);
      const Number factor = L::zero() - strip[q][k];
      for (std::size_t i = k + 1; i < n; ++i) {
        const Number multiplier = strip[q][i] = strip[q][i] * factor;
        unrolled<Side>([&](std::size_t c) HWY_ATTR {
          if (c > q) strip[c][i] = plus_product(strip[c][i], multiplier, heads[c]);
        });
      }
    });
  }

  // Applies those steps to the strip that starts at column j.
  HWY_NOINLINE void apply(Range steps, std::size_t j) const {
    const Strip strip = Base::strip_at(j);
    swap_rows(steps, strip);
    std::array<std::array<Number, Side>, kWidestBlock> pivot_rows;
    std::size_t i = steps.begin;
    for (; i < steps.end; i += Side) {
      auto tile = Base::load_tile(strip, i);
      Base::add_product(tile, i, {steps.begin, i}, pivot_rows.data());
      unrolled<Side * Side>([&](std::size_t n) HWY_ATTR {
        const std::size_t r = n / Side;
        const std::size_t q = n % Side;
        if (q >= r || i + r >= steps.end) return;
        const Number multiplier = a_[i + q][i + r];
        unrolled<Side>([&](std::size_t c) HWY_ATTR {
          tile[c * Side + r] = plus_product(tile[c * Side + r], multiplier, tile[c * Side + q]);
        });
      });
      Base::store_tile(tile, strip, i);
      unrolled<Side * Side>([&](std::size_t n) HWY_ATTR {
        pivot_rows[i - steps.begin + n % Side][n / Side] = tile[n];
      });
    }
    for (const std::size_t n = n_; i < n; i += Side) {
      auto tile = Base::load_tile(strip, i);
      Base::add_product(tile, i, steps, pivot_rows.data());
      Base::store_tile(tile, strip, i);
    }
  }

  HWY_INLINE void substitute(Number* x) const {
    for (std::size_t k = n_; k-- > 0;) {
      const Number* const column = a_[k];
      const Number unknown = x[k] = x[k] * column[k];
      for (std::size_t i = k; i-- > 0;) x[i] = minus_product(x[i], column[i], unknown);
    }
  }

  AugmentedMatrices<T> systems_;
};

// Gauss-Jordan elimination in place. A column that has been cleared holds what its step has made of
// a column of the identity, so several steps are applied by one product with their columns.
template <class T, std::size_t Side>
class Inverse final : public TiledElimination<T, Side> {
  using Base = TiledElimination<T, Side>;
  using Base::a_, Base::block_, Base::n_, Base::swaps_;
  using typename Base::L, typename Base::Number, typename Base::Reals, typename Base::Strip;

public:
  using Base::Base;

private:
  void prepare(const LinalgProblem& problem) override {
    n_ = problem.size;
    a_.shape(Base::whole_tiles(n_), Base::whole_tiles(n_));
    matrices_.aim_at(a_, n_, {0, n_});
    origins_.shape(n_, 1);
  }

  typename L::Mask solve(const Operands& group) override {
    const Reals squares = matrices_.copy(group.matrices, group.statuses.size());
    for (std::size_t i = 0; i < n_; ++i) origins_[0][i] = L::all(i);
    for (std::size_t first = 0; first < n_; first += block_) {
      const Range block{first, std::min(first + block_, n_)};
      for (std::size_t j = first; j < block.end; j += Side) {
        eliminate_strip(j);
        apply_to_others({j, std::min(j + Side, n_)}, block);
      }
      apply_to_others(block, {0, n_});
    }
    // The product of the two norms is an upper bound on the condition.
    return is_well_conditioned<T>(squares, store_inverses(group));
  }

  HWY_NOINLINE void eliminate_strip(std::size_t j) {
    const Strip strip = Base::strip_at(j);
    const std::size_t n = n_;
    unrolled<Side>([&](std::size_t q) HWY_ATTR {
      const std::size_t k = j + q;
      if (k >= n) return;
      this->prefetch();
      swaps_.choose_pivots(strip[q], k, n);
      swaps_.apply(k, strip);
      swaps_.apply(k, std::array{origins_[0]});
      const Number factor = reciprocal(strip[q][k]);
      std::array<Number, Side> heads;
      unrolled<Side>([&](std::size_t c)
                         HWY_ATTR { heads[c] = c == q ? factor : strip[c][k] * factor; });
      for (std::size_t i = 0; i < n; ++i) {
        const Number multiplier = strip[q][i];
        unrolled<Side>([&](std::size_t c) HWY_ATTR {
          strip[c][i] = minus_product(c == q ? L::zero() : strip[c][i], multiplier, heads[c]);
        });
      }
      unrolled<Side>([&](std::size_t c) HWY_ATTR { strip[c][k] = heads[c]; });
    });
  }

  HWY_INLINE void apply_to_others(Range steps, Range columns) const {
    for (std::size_t j = columns.begin; j < columns.end; j += Side) {
      if (j < steps.begin || j >= steps.end) apply(steps, j);
    }
  }

  HWY_NOINLINE void apply(Range steps, std::size_t j) const {
    const Strip strip = Base::strip_at(j);
    std::array<std::array<Number, Side>, kWidestBlock> pivot_rows;
    for (std::size_t k = steps.begin; k < steps.end; ++k) {
      swaps_.apply(k, strip);
      unrolled<Side>([&](std::size_t c) HWY_ATTR {
        pivot_rows[k - steps.begin][c] = strip[c][k];
        strip[c][k] = L::zero();
      });
    }
    for (std::size_t i = 0, n = n_; i < n; i += Side) {
      auto tile = Base::load_tile(strip, i);
      Base::add_product(tile, i, steps, pivot_rows.data());
      Base::store_tile(tile, strip, i);
    }
  }

  // Returns the sums of their squares.
  HWY_INLINE Reals store_inverses(const Operands& group) const {
    const std::size_t n = n_;
    const std::size_t count = group.statuses.size();
    std::array<typename L::Indices, kMostRows> origins;
    // Spare lanes write the last matrix's result again.
    const Reals starts = hn::Min(hn::Iota(L::kTag, 0), L::all(count - 1)) * L::all(n * n);
    for (std::size_t j = 0; j < n; ++j) origins[j] = L::indices(starts + origins_[0][j]);
    Reals squares = L::all(0);
    const auto columns = a_.view();
    T* const results = array_of<T>(group.results).data();
    for (std::size_t i = 0; i < n; ++i) {
      for (std::size_t j = 0; j < n; ++j) {
        const Number value = columns[j][i];
        squares = squares + squared(value);
        L::scatter(value, results + i * n, origins[j]);
      }
    }
    return squares;
  }

  Interleaver<T> matrices_;
  Columns<typename L::Real> origins_;  // the row that each one was at first
};

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE::abreast
HWY_AFTER_NAMESPACE();

#endif
