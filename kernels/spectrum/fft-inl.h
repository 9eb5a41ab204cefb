// A single-precision FFT of length L = n * V, for vectors of V lanes.
//
// Read the input as n vectors. Lane l then holds the samples l, l + V, l + 2V, ..., so an ordinary
// length-n transform of whole vectors, with no shuffles, transforms all V subsequences at once:
//
//   Z[k][l] = sum over m of x[m V + l] w^(m k V)                  w = exp(+2 pi i / L)
//
// One more stage joins the lanes:
//
//   X[k + n q] = sum over l of (Z[k][l] w^(l k)) w^(l q n)        k < n, q < V
//
// It takes V consecutive k at a time and transposes them, so that the sum over l again runs across
// whole vectors and each result is V consecutive bins. That stage can fetch its vectors from
// anywhere, so the first is free to work in place and leave them in digit-reversed order.
#if defined(EBBWORK_KERNELS_FFT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_FFT_INL_H
#undef EBBWORK_KERNELS_FFT_INL_H
#else
#define EBBWORK_KERNELS_FFT_INL_H
#endif

#include <utility>

#include "kernels/common/transpose-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {

// a + w b and a - w b, where w = exp(2 pi i K / N).
template <std::size_t K, std::size_t N>
HWY_INLINE std::array<Complexes, 2> butterfly(Complexes a, Complexes b) {
  if constexpr (K == 0) {
    return {{{a.re + b.re, a.im + b.im}, {a.re - b.re, a.im - b.im}}};
  } else if constexpr (4 * K == N) {
    return {{{a.re - b.im, a.im + b.re}, {a.re + b.im, a.im - b.re}}};
  } else {
    // w = cos * (1 + i tan) makes every operation a fused one.
    constexpr Complex kRoot = phasor(turns(K, N));
    const Floats cos = splat(static_cast<float>(kRoot.re));
    const Floats tan = splat(static_cast<float>(kRoot.im / kRoot.re));
    const Complexes turned{hn::NegMulAdd(tan, b.im, b.re), hn::MulAdd(tan, b.re, b.im)};
    return {{{hn::MulAdd(cos, turned.re, a.re), hn::MulAdd(cos, turned.im, a.im)},
             {hn::NegMulAdd(cos, turned.re, a.re), hn::NegMulAdd(cos, turned.im, a.im)}}};
  }
}

template <std::size_t N, std::size_t... K>
HWY_INLINE std::array<Complexes, N> join_halves(const std::array<Complexes, N / 2>& even,
                                                const std::array<Complexes, N / 2>& odd,
                                                std::index_sequence<K...> /*unused*/) {
  const std::array<std::array<Complexes, 2>, N / 2> pairs = {butterfly<K, N>(even[K], odd[K])...};
  return {pairs[K][0]..., pairs[K][1]...};
}

// The length-N transform of input(0), input(1), ..., unrolled into registers.
template <std::size_t N, std::size_t First = 0, std::size_t Stride = 1, class Input>
HWY_INLINE std::array<Complexes, N> small_dft(const Input& input) {
  if constexpr (N == 1) {
    return {input(First)};
  } else {
    const auto even = small_dft<N / 2, First, 2 * Stride>(input);
    const auto odd = small_dft<N / 2, First + Stride, 2 * Stride>(input);
    return join_halves<N>(even, odd, std::make_index_sequence<N / 2>());
  }
}

// Every `stride`th vector of a split complex array.
struct StridedVectors {
  float* re;
  float* im;
  std::size_t stride = 1;

  HWY_INLINE Complexes operator()(std::size_t i) const {
    return {load(re + i * stride * kLanes), load(im + i * stride * kLanes)};
  }
  HWY_INLINE void set(std::size_t i, Complexes value) const {
    store(value.re, re + i * stride * kLanes);
    store(value.im, im + i * stride * kLanes);
  }
  [[nodiscard]] HWY_INLINE StridedVectors from(std::size_t vector, std::size_t step = 1) const {
    return {re + vector * kLanes, im + vector * kLanes, step};
  }
};

// One transform in each lane, in place, with no shuffles.
template <std::size_t Radix>
class LaneFft {
public:
  // `vectors` is a power of two.
  explicit LaneFft(std::size_t vectors) : vectors_(vectors) {
    for (leaf_ = vectors_; leaf_ > kLargestLeaf; leaf_ /= Radix) {
      for (std::size_t j = 0; j < leaf_ / Radix; ++j) {
        for (std::size_t q = 1; q < Radix; ++q) twiddles_.emplace_back(turns(j * q, leaf_));
      }
    }
    for (std::size_t k = 0; k < vectors_; ++k) positions_.push_back(position_of(k));
  }

  HWY_INLINE void run(StridedVectors data) const {
    transform_vectors(data, vectors_, twiddles_.data());
  }

  // The vector in which run() leaves bin k.
  [[nodiscard]] HWY_INLINE std::size_t position(std::size_t k) const { return positions_[k]; }

private:
  // A radix of 4 is for targets that lack the registers for more.
  static constexpr std::size_t kLargestLeaf = 2 * Radix;

  [[nodiscard]] std::uint32_t position_of(std::size_t k) const {
    std::size_t position = 0;
    for (std::size_t size = vectors_; size > leaf_; size /= Radix, k /= Radix) {
      position += k % Radix * (size / Radix);
    }
    return static_cast<std::uint32_t>(position + k);
  }

  // Decimation in frequency, depth first, so that ever smaller parts stay in ever nearer caches.
  void transform_vectors(StridedVectors data, std::size_t size, const Twiddle* twiddles) const {
    if (size == leaf_) {
      transform_leaves(data, 1);
      return;
    }
    const std::size_t part = size / Radix;
    for (std::size_t j = 0; j < part; ++j, twiddles += Radix - 1) {
      const StridedVectors column = data.from(j, part);
      const auto out = small_dft<Radix>(column);
      column.set(0, out[0]);
      HWY_UNROLL(8)
      for (std::size_t q = 1; q < Radix; ++q) {
        column.set(q, multiply(out[q], twiddles[q - 1].lanes()));
      }
    }
    if (part == leaf_) {
      transform_leaves(data, Radix);
      return;
    }
    for (std::size_t q = 0; q < Radix; ++q) transform_vectors(data.from(q * part), part, twiddles);
  }

  template <std::size_t N = kLargestLeaf>
  HWY_INLINE void transform_leaves(StridedVectors data, std::size_t count) const {
    if constexpr (N > 1) {
      if (N > leaf_) {
        transform_leaves<N / 2>(data, count);
        return;
      }
      for (std::size_t i = 0; i < count; ++i) {
        const StridedVectors leaf = data.from(i * N);
        const auto out = small_dft<N>(leaf);
        HWY_UNROLL(16)
        for (std::size_t k = 0; k < N; ++k) leaf.set(k, out[k]);
      }
    }
  }

  std::size_t vectors_;
  std::size_t leaf_ = 0;           // the size at which the recursion ends
  std::vector<Twiddle> twiddles_;  // for each size, largest first: [size / Radix][Radix - 1]
  std::vector<std::uint32_t> positions_;
};

template <std::size_t Radix>
class VectorFft {
public:
  static constexpr std::size_t kShortest = kLanes * kLanes;

  // `length` is a power of two, at least kShortest.
  explicit VectorFft(std::size_t length)
      : vectors_(length / kLanes), lanes_(vectors_), coarse_(vectors_ / kLanes), fine_(kLanes) {
    for (std::size_t k = 0; k < vectors_; k += kLanes) coarse_.set(k / kLanes, turns(k, length));
    for (std::size_t j = 0; j < kLanes; ++j) fine_.set(j, turns(j, length));
  }

  // Calls sink(k, bins) for k = 0, V, 2V, ... in some order, with the bins k to k + V - 1.
  // Overwrites the input.
  template <class Sink>
  HWY_INLINE void run(StridedVectors data, const Sink& sink) const {
    lanes_.run(data);
    const std::size_t vectors = vectors_;
    for (std::size_t k = 0; k < vectors; k += kLanes) {
      Halfway halfway;
      join_blocks(data, k, halfway);
      const auto emit = [&](std::size_t q, Complexes bins)
                            HWY_ATTR { sink(k + vectors * q, bins); };
      join_within_blocks(halfway, emit, std::make_index_sequence<kBlocks>());
    }
  }

private:
  template <std::size_t N>
  struct Rows {
    std::array<Floats, N> re;
    std::array<Floats, N> im;

    HWY_INLINE Complexes operator()(std::size_t i) const { return {re[i], im[i]}; }
    HWY_INLINE void set(std::size_t i, Complexes value) {
      re[i] = value.re;
      im[i] = value.im;
    }
  };

  // The sum over l = 4 b + e goes in two steps, each of which fits the registers: over the blocks
  // b, then over the places e within a block. Each step has its half of the transposition.
  using Halfway = std::array<Rows<kBlockLanes>, kBlocks>;

  HWY_INLINE void join_blocks(StridedVectors data, std::size_t k, Halfway& halfway) const {
    // w^(l (k + j)) comes from two small tables, since one table of length L would push the data
    // out of the cache.
    const Complexes coarse = coarse_[k / kLanes];
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kBlockLanes; ++i) {
      Rows<kBlocks> rows;
      HWY_UNROLL(4)
      for (std::size_t b = 0; b < kBlocks; ++b) {
        const std::size_t j = b * kBlockLanes + i;
        rows.set(b, multiply(data(lanes_.position(k + j)), multiply(coarse, fine_[j])));
      }
      const auto sums =
          small_dft<kBlocks>(Rows<kBlocks>{blocks_transposed(rows.re), blocks_transposed(rows.im)});
      HWY_UNROLL(4)
      for (std::size_t q = 0; q < kBlocks; ++q) halfway[q].set(i, sums[q]);
    }
  }

  template <class Emit, std::size_t... Q>
  static HWY_INLINE void join_within_blocks(const Halfway& halfway, const Emit& emit,
                                            std::index_sequence<Q...> /*unused*/) {
    (join_places<Q>(halfway[Q], emit), ...);
  }

  // Gives q = Q, Q + kBlocks, ...
  template <std::size_t Q, class Emit>
  static HWY_INLINE void join_places(const Rows<kBlockLanes>& in, const Emit& emit) {
    if constexpr (kLanes == 1) {
      emit(0, in(0));
    } else {
      const Rows<kBlockLanes> places{transposed_in_blocks(in.re), transposed_in_blocks(in.im)};
      const auto [even_sum, even_difference] = butterfly<2 * Q, kLanes>(places(0), places(2));
      const auto [odd_sum, odd_difference] = butterfly<2 * Q, kLanes>(places(1), places(3));
      const auto [first, third] = butterfly<Q, kLanes>(even_sum, odd_sum);
      emit(Q, first);
      emit(Q + 2 * kBlocks, third);
      const auto [second, fourth] = butterfly<Q + kBlocks, kLanes>(even_difference, odd_difference);
      emit(Q + kBlocks, second);
      emit(Q + 3 * kBlocks, fourth);
    }
  }

  std::size_t vectors_;
  LaneFft<Radix> lanes_;
  PhasorTable coarse_;  // w^(l k) for k = 0, V, 2V, ...
  PhasorTable fine_;    // w^(l j) for j < V
};

}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
