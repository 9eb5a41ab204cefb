#include <hwy/aligned_allocator.h>

#include "kernels/common/simd_targets.h"
#include "kernels/multiply/multiply.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/multiply/highway.cpp"
#include <hwy/foreach_target.h>

#include "kernels/common/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::HWY_NAMESPACE {
namespace {

// Builds c from tiles of kRows rows by `Vectors` vectors, whose sums stay in registers. A block of
// b is packed into panels as wide as a tile, and stays in the L2 cache. Each strip of a is packed
// too, and stays in the L1 cache while it is multiplied by all those panels.
template <class T, std::size_t Vectors>
class TiledProduct {
public:
  static void run(ProductShape shape, ByteView a, ByteView b, std::span<std::byte> c) {
    const auto [rows, inner, columns] = shape;
    const std::size_t widest = std::min(kBlockWidth, (columns + kWidth - 1) / kWidth * kWidth);
    const auto panels = hwy::AllocateAligned<T>(widest * std::min(kDepth, inner));
    if (!panels) throw std::bad_alloc();
    std::array<T, kRows * kDepth> strip{};

    for (std::size_t j = 0; j < columns; j += kBlockWidth) {
      const std::size_t width = std::min(kBlockWidth, columns - j);
      for (std::size_t k = 0; k < inner; k += kDepth) {
        const std::size_t depth = std::min(kDepth, inner - k);
        pack_panels(&array_of<const T>(b)[k * columns + j], columns, depth, width, panels.get());
        for (std::size_t i = 0; i < rows; i += kRows) {
          const std::size_t height = std::min(kRows, rows - i);
          for (std::size_t row = 0; row < height; ++row) {
            std::copy_n(&array_of<const T>(a)[(i + row) * inner + k], depth, &strip[row * kDepth]);
          }
          for (std::size_t x = 0; x < width; x += kWidth) {
            const Tile tile{&array_of<T>(c)[i * columns + j + x], columns, height,
                            std::min(kWidth, width - x), k == 0};
            add_products(strip.data(), &panels[x * depth], depth, tile);
          }
        }
      }
    }
  }

private:
  using Vector = hn::Vec<hn::ScalableTag<T>>;
  static constexpr hn::ScalableTag<T> kTag{};
  static constexpr std::size_t kStep = hn::MaxLanes(kTag);
  static constexpr std::size_t kRows = 6;
  static constexpr std::size_t kWidth = Vectors * kStep;
  static constexpr std::size_t kDepth = 256;
  static constexpr std::size_t kBlockWidth = 8 * kWidth;

  struct Tile {
    T* corner;
    std::size_t stride;
    std::size_t height;
    std::size_t width;
    bool fresh;  // it holds no sums yet
  };

  // panels[panel][depth][kWidth], with zeros beyond the width.
  static void pack_panels(const T* b, std::size_t stride, std::size_t depth, std::size_t width,
                          T* panels) {
    for (std::size_t k = 0; k < depth; ++k) {
      for (std::size_t x = 0; x < width; x += kWidth) {
        T* const row = panels + x * depth + k * kWidth;
        if (x + kWidth <= width) {
          hwy::CopyBytes<kWidth * sizeof(T)>(b + k * stride + x, row);
        } else {
          std::fill(std::copy_n(b + k * stride + x, width - x, row), row + kWidth, T{});
        }
      }
    }
  }

  static HWY_NOINLINE void add_products(const T* strip, const T* panel, std::size_t depth,
                                        const Tile& tile) {
    for (std::size_t row = 0; row < tile.height; ++row) {
      for (std::size_t x = 0; x < tile.width; x += kStep) {
        __builtin_prefetch(tile.corner + row * tile.stride + x);
      }
    }
    std::array<Vector, kRows * Vectors> sums;
    unrolled([&](std::size_t n) HWY_ATTR { sums[n] = hn::Zero(kTag); });
    for (std::size_t k = 0; k < depth; ++k, ++strip, panel += kWidth) {
      unrolled([&](std::size_t n) HWY_ATTR {
        sums[n] = hn::MulAdd(hn::Set(kTag, strip[n / Vectors * kDepth]),
                             hn::Load(kTag, panel + n % Vectors * kStep), sums[n]);
      });
    }
    if (tile.height == kRows && tile.width == kWidth) {
      unrolled([&, tile](std::size_t n) HWY_ATTR {
        T* const to = tile.corner + n / Vectors * tile.stride + n % Vectors * kStep;
        hn::StoreU(tile.fresh ? sums[n] : sums[n] + hn::LoadU(kTag, to), kTag, to);
      });
      return;
    }
    std::array<T, kRows * kWidth> whole;
    unrolled([&](std::size_t n) HWY_ATTR { hn::StoreU(sums[n], kTag, &whole[n * kStep]); });
    for (std::size_t row = 0; row < tile.height; ++row) {
      T* const to = tile.corner + row * tile.stride;
      for (std::size_t x = 0; x < tile.width; ++x) {
        to[x] = whole[row * kWidth + x] + (tile.fresh ? 0 : to[x]);
      }
    }
  }

  // Calls a function for each vector of a tile. The sums stay in registers only if all such loops
  // are unrolled.
  template <class Function>
  static HWY_INLINE void unrolled(const Function& function) {
#pragma GCC unroll 32
    for (std::size_t n = 0; n < kRows * Vectors; ++n) function(n);
  }
};

template <std::size_t Vectors>
class HighwayMultiply : public MultiplyProblem::Kernel {
public:
  static std::optional<double> estimate(const MultiplyProblem& problem) {
    if (!is_floating(problem.element)) return std::nullopt;
    return kVectorCost * (Vectors > 2 ? 0.8 : 1);
  }

  explicit HighwayMultiply(const MultiplyProblem& problem) : element_(problem.element) {}

  void run(ProductShape shape, ByteView a, ByteView b, std::span<std::byte> c) override {
    if (element_ == Element::kFloat) {
      TiledProduct<float, Vectors>::run(shape, a, b, c);
    } else {
      TiledProduct<double, Vectors>::run(shape, a, b, c);
    }
  }

private:
  Element element_;
};

void add_variants(planner::Variants<MultiplyProblem>& variants) {
  using Problem = MultiplyProblem;
  variants.push_back(planner::variant_of<Problem, HighwayMultiply<2>>("tiles_6x2", kTarget));
  // This one needs 32 registers.
#if HWY_ARCH_ARM_A64 || (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)
  variants.push_back(planner::variant_of<Problem, HighwayMultiply<4>>("tiles_6x4", kTarget));
#endif
}

}  // namespace
}  // namespace ebbwork::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace ebbwork::kernels {

HWY_EXPORT(add_variants);

extern void add_highway_multiply(planner::Variants<MultiplyProblem>& variants) {
  add_for_each_target<MultiplyProblem>(HWY_DISPATCH_TABLE(add_variants), variants);
}

}  // namespace ebbwork::kernels
#endif
