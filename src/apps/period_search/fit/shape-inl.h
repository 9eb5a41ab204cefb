// The facets' areas, and derivatives by the shape's coefficients, by way of the mirror symmetry.
//
// Each harmonic is even or odd in each of x, y and z. So a sum of some term times a harmonic over
// all facets is a sum over one octant, of the harmonic times the part of that term which has the
// harmonic's parity. That takes an eighth of the multiplications.
#if defined(EBBWORK_PERIOD_SEARCH_SHAPE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_PERIOD_SEARCH_SHAPE_INL_H
#undef EBBWORK_PERIOD_SEARCH_SHAPE_INL_H
#else
#define EBBWORK_PERIOD_SEARCH_SHAPE_INL_H
#endif

#include <bit>
#include <numeric>

#include "src/apps/period_search/fit/vectors-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::period_search::HWY_NAMESPACE {

// A facet of the first octant, with its mirror images.
struct MirroredFacet {
  Vector3 normal;
  std::array<double, kImages> areas;
};

// A term for each facet and for each point of a batch, split by parity: [parity][facet].
using TermsByParity = Matrix;

class Shape {
public:
  explicit Shape(const Resolution& resolution)
      : Shape(resolution.harmonics(), first_octant(resolution.rows)) {}

  [[nodiscard]] std::size_t harmonics() const { return ends_.back(); }
  [[nodiscard]] std::span<const MirroredFacet> facets() const { return facets_; }

  // Returns all of the evaluation that does not depend on the points.
  Evaluation set(const Parameters& parameters) {
    for (std::size_t first = 0; first < sphere_.stride(); first += kLanes) {
      std::array<Doubles, kImages> areas = exponents(parameters, first);
      hadamard(areas);
      for (std::size_t image = 0; image < kImages; ++image) {
        areas[image] = load(sphere_[kArea] + first) * exponential(areas[image]);
        store(areas[image], areas_[image] + first);
      }
      hadamard(areas);
      for (std::size_t parity = 0; parity < kImages; ++parity) {
        store(areas[parity], areas_by_parity_[parity] + first);
      }
    }
    for (std::size_t i = 0; i < facets_.size(); ++i) {
      for (std::size_t image = 0; image < kImages; ++image) {
        facets_[i].areas[image] = areas_[image][i];
      }
    }
    return {.gap = {gap_by(0, 0, 0), gap_by(1, 0, 0), gap_by(2, 0, 0)},
            .total_area = std::accumulate(areas_by_parity_[0], areas_by_parity_[1], 0.0)};
  }

  // The true derivatives of one component of the gap.
  [[nodiscard]] Parameters gap_derivatives(std::size_t axis) const {
    Parameters by{};
    for (std::size_t parity = 0, h = 0; parity < kImages; ++parity) {
      for (; h < ends_[parity]; ++h) by[kShape + h] = gap_by(axis, parity, h);
    }
    return by;
  }

  [[nodiscard]] TermsByParity make_terms() const { return {kImages, padded_facets_ * kBatch}; }

  // For terms that are proportional to their facets' areas: the derivative of their sum by each
  // coefficient but the first, times `scale`. This is a matrix product for each parity.
  //   derivatives: [harmonic][kBatch]
  void differentiate(const TermsByParity& terms, const Column& scale, double* derivatives) const {
    // Twelve sums fill the registers of AVX2.
    using Product = decltype(&Shape::multiply<1>);
    static constexpr auto kProducts =
        std::to_array<Product>({&Shape::multiply<1>, &Shape::multiply<2>, &Shape::multiply<3>,
                                &Shape::multiply<4>, &Shape::multiply<5>, &Shape::multiply<6>});
    for (std::size_t parity = 0, h = 1; parity < kImages; ++parity) {
      while (h < ends_[parity]) {
        const std::size_t count = std::min(ends_[parity] - h, kProducts.size());
        (this->*kProducts[count - 1])(h, terms[parity], scale, derivatives + h * kBatch);
        h += count;
      }
    }
  }

private:
  static constexpr std::size_t kArea = 3;
  static constexpr std::size_t kMostChains = 4;

  Shape(const std::vector<Harmonic>& harmonics, const std::vector<Facet>& octant)
      : padded_facets_((octant.size() + kMostChains - 1) / kMostChains * kMostChains),
        sphere_(kArea + 1, octant.size()),
        harmonics_(harmonics.size(), octant.size()),
        areas_(kImages, octant.size()),
        areas_by_parity_(kImages, octant.size()) {
    for (std::size_t i = 0; i < octant.size(); ++i) {
      facets_.push_back({octant[i].normal, {}});
      for (std::size_t axis = 0; axis < 3; ++axis) sphere_[axis][i] = octant[i].normal[axis];
      sphere_[kArea][i] = octant[i].area;
      for (std::size_t h = 0; h < harmonics.size(); ++h) {
        harmonics_[h][i] = harmonics[h].at(octant[i].normal);
      }
    }
    for (std::size_t parity = 0; parity < kImages; ++parity) {
      ends_[parity] =
          std::ranges::upper_bound(harmonics, parity, {}, &Harmonic::parity) - harmonics.begin();
    }
  }

  // The parts of the series by parity, for the facets from `first` on.
  [[nodiscard]] HWY_INLINE std::array<Doubles, kImages> exponents(const Parameters& parameters,
                                                                  std::size_t first) const {
    std::array<Doubles, kImages> sums;
    for (std::size_t parity = 0, h = 0; parity < kImages; ++parity) {
      Doubles sum = zeros();
      for (; h < ends_[parity]; ++h) {
        sum = hn::MulAdd(splat(parameters[kShape + h]), load(harmonics_[h] + first), sum);
      }
      sums[parity] = sum;
    }
    return sums;
  }

  // The sum over all facets of area times a component of the normal times harmonic `h`.
  [[nodiscard]] double gap_by(std::size_t axis, std::size_t parity, std::size_t h) const {
    const double* const areas = areas_by_parity_[parity ^ (1U << axis)];
    Column sums;
    for (std::size_t lane = 0; lane < kBatch; lane += kLanes) {
      Doubles sum = zeros();
      for (std::size_t i = lane; i < sphere_.stride(); i += kBatch) {
        sum = hn::MulAdd(load(areas + i) * load(sphere_[axis] + i), load(harmonics_[h] + i), sum);
      }
      store(sum, &sums[lane]);
    }
    return sum_of(sums);
  }

  // Does the product for kCount harmonics from `first` on. If they are few, each sum is split into
  // several chains, so that no addition waits for the one before.
  template <std::size_t kCount>
  void multiply(std::size_t first, const double* HWY_RESTRICT terms, const Column& scale,
                double* HWY_RESTRICT derivatives) const {
    constexpr std::size_t kChains = std::bit_floor(6 / kCount);
    std::array<std::array<std::array<Doubles, kVectorsPerBatch>, kCount>, kChains> sums;
    HWY_UNROLL(4)
    for (auto& chain : sums) {
      HWY_UNROLL(6)
      for (auto& vectors : chain) vectors.fill(zeros());
    }
    for (std::size_t facet = 0; facet < padded_facets_; facet += kChains) {
      HWY_UNROLL(4)
      for (std::size_t chain = 0; chain < kChains; ++chain) {
        HWY_UNROLL(6)
        for (std::size_t h = 0; h < kCount; ++h) {
          const Doubles harmonic = splat(harmonics_[first + h][facet + chain]);
          HWY_UNROLL(8)
          for (std::size_t v = 0; v < kVectorsPerBatch; ++v) {
            const Doubles term = load(terms + (facet + chain) * kBatch + v * kLanes);
            sums[chain][h][v] = hn::MulAdd(harmonic, term, sums[chain][h][v]);
          }
        }
      }
    }
    HWY_UNROLL(6)
    for (std::size_t h = 0; h < kCount; ++h) {
      HWY_UNROLL(8)
      for (std::size_t v = 0; v < kVectorsPerBatch; ++v) {
        Doubles sum = sums[0][h][v];
        HWY_UNROLL(4)
        for (std::size_t chain = 1; chain < kChains; ++chain) sum += sums[chain][h][v];
        store(sum * load(&scale[v * kLanes]), derivatives + h * kBatch + v * kLanes);
      }
    }
  }

  std::size_t padded_facets_;  // of the octant, filled up to a multiple of kMostChains
  Matrix sphere_;              // [x, y, z of the normal, area][facet]
  Matrix harmonics_;           // [harmonic][facet]
  std::array<std::size_t, kImages> ends_ = {};  // of the harmonics of each parity
  Matrix areas_;                                // [image][facet]
  Matrix areas_by_parity_;                      // [parity][facet]
  std::vector<MirroredFacet> facets_;
};

}  // namespace ebbwork::period_search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
