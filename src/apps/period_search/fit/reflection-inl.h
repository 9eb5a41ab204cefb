// The sums over facets for one vector of points. Most of a fit's time is spent here.
//
// Of a facet and its opposite, at most one is both lit and seen, so one calculation serves both.
// It goes by the sum and the difference of the directions to the observer and to the Sun. If u and
// v are their products with a normal, the facet that faces the sum has, with w = |u| and q = v / w:
//
//   4 * scattering = (w - v q) (1 + lambert * w)
//   by w           = q q + 1 + 2 * lambert * w
//   by v           = -2 (q + lambert * v)
//
// The smaller of its two cosines is (w - |v|) / 2, and where that is near 0, w - v q is four times
// as much. So that one number also says whether the facet counts.
#if defined(EBBWORK_PERIOD_SEARCH_REFLECTION_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_PERIOD_SEARCH_REFLECTION_INL_H
#undef EBBWORK_PERIOD_SEARCH_REFLECTION_INL_H
#else
#define EBBWORK_PERIOD_SEARCH_REFLECTION_INL_H
#endif

#include "src/apps/period_search/fit/shape-inl.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::period_search::HWY_NAMESPACE {

// Images 0 to 3 have a positive z. The opposite of image i is image 7 - i.
inline constexpr std::size_t kPairs = kImages / 2;
using Pairs = std::array<Doubles, kPairs>;

// These directions are in the body's coordinates.
struct Directions {
  Doubles3 sum;
  Doubles3 difference;
};

// The products of `vector` with the normals of images 0 to 3.
HWY_INLINE Pairs project(const Doubles3& vector, const Vector3& normal) {
  const Doubles z = splat(normal[2]) * vector[2];
  const Doubles plus_x = hn::MulAdd(splat(normal[0]), vector[0], z);
  const Doubles minus_x = hn::NegMulAdd(splat(normal[0]), vector[0], z);
  const Doubles y = splat(normal[1]) * vector[1];
  return {plus_x + y, minus_x + y, plus_x - y, minus_x - y};
}

// Adds the normals of images 0 to 3, each times its weight.
HWY_INLINE void add_normals(Pairs weights, const Vector3& normal, Doubles3& total) {
  hadamard(weights);
  total[0] = hn::MulAdd(splat(normal[0]), weights[1], total[0]);
  total[1] = hn::MulAdd(splat(normal[1]), weights[2], total[1]);
  total[2] = hn::MulAdd(splat(normal[2]), weights[0], total[2]);
}

// The parities are those that are even, odd in x, odd in y, and odd in both.
HWY_INLINE void store_parities(Pairs terms, std::array<std::size_t, kPairs> parities, double* to,
                               std::size_t stride) {
  hadamard(terms);
  store(terms[0], to + parities[0] * stride);
  store(terms[1], to + parities[1] * stride);
  store(terms[2], to + parities[2] * stride);
  store(terms[3], to + parities[3] * stride);
}

HWY_INLINE Doubles facing_area(const MirroredFacet& facet, std::size_t image, Doubles u) {
  const Doubles own = splat(facet.areas[image]);
  const Doubles opposite = splat(facet.areas[kImages - 1 - image]);
  // On SSSE3, Highway 1.0's IfNegativeThenElse() selects by every bit of u, and not by its sign.
  if constexpr (HWY_TARGET == HWY_SSSE3) return hn::IfThenElse(u < zeros(), opposite, own);
  return hn::IfNegativeThenElse(u, opposite, own);
}

// The sum of area times scattering, with those shares of the two laws.
HWY_INLINE Doubles reflected(std::span<const MirroredFacet> facets, const Directions& directions,
                             double lommel_seeliger, double lambert) {
  std::array totals = {zeros(), zeros()};
  for (const MirroredFacet& facet : facets) {
    const Pairs u = project(directions.sum, facet.normal);
    const Pairs v = project(directions.difference, facet.normal);
    HWY_UNROLL(4)
    for (std::size_t i = 0; i < kPairs; ++i) {
      const Doubles w = hn::Abs(u[i]);
      const Doubles lit = hn::NegMulAdd(v[i], v[i] / w, w);
      const Doubles laws = hn::MulAdd(splat(lambert), w, splat(lommel_seeliger));
      const Doubles counted = hn::IfThenElseZero(lit > splat(4 * kLeastCosine), lit * laws);
      totals[i % 2] = hn::MulAdd(facing_area(facet, i, u[i]), counted, totals[i % 2]);
    }
  }
  return (totals[0] + totals[1]) * splat(0.25);
}

// What a pair of opposite facets adds to the derivatives, times 4.
struct PairTerms {
  Doubles even;  // area times scattering
  Doubles odd;   // the same, with a minus sign if it is the opposite facet that counts
  Doubles by_u;
  Doubles by_v;  // over -2
};

HWY_INLINE PairTerms terms_of(Doubles u, Doubles v, Doubles facing_area, double lambert) {
  const Doubles sign = hn::And(u, hn::SignBit(kDoubles));
  // The lower bound keeps q finite. A facet with so small a w does not count anyway.
  const Doubles w = hn::Max(hn::Abs(u), splat(kLeastCosine));
  const Doubles q = v / w;
  const Doubles lit = hn::NegMulAdd(v, q, w);
  const Doubles area = hn::IfThenElseZero(lit > splat(4 * kLeastCosine), facing_area);
  const Doubles even = area * (lit * hn::MulAdd(splat(lambert), w, splat(1)));
  return {even, hn::Xor(even, sign),
          hn::Xor(area, sign) * hn::MulAdd(q, q, hn::MulAdd(splat(2 * lambert), w, splat(1))),
          area * hn::MulAdd(splat(lambert), v, q)};
}

// Returns the derivatives of 4 * reflected() by turns about the body's axes, and leaves its terms
// in that lane of `terms`.
HWY_INLINE Doubles3 differentiate_reflected(std::span<const MirroredFacet> facets,
                                            const Directions& directions, double lambert,
                                            TermsByParity& terms, std::size_t lane) {
  Doubles3 by_sum = {zeros(), zeros(), zeros()};
  Doubles3 by_difference = {zeros(), zeros(), zeros()};  // over -2
  const std::size_t stride = terms.stride();
  double* HWY_RESTRICT term = terms[0] + lane;
  for (const MirroredFacet& facet : facets) {
    const Pairs u = project(directions.sum, facet.normal);
    const Pairs v = project(directions.difference, facet.normal);
    const PairTerms a = terms_of(u[0], v[0], facing_area(facet, 0, u[0]), lambert);
    const PairTerms b = terms_of(u[1], v[1], facing_area(facet, 1, u[1]), lambert);
    const PairTerms c = terms_of(u[2], v[2], facing_area(facet, 2, u[2]), lambert);
    const PairTerms d = terms_of(u[3], v[3], facing_area(facet, 3, u[3]), lambert);
    add_normals({a.by_u, b.by_u, c.by_u, d.by_u}, facet.normal, by_sum);
    add_normals({a.by_v, b.by_v, c.by_v, d.by_v}, facet.normal, by_difference);
    // At the opposite facet, a harmonic changes its sign if it is odd in one axis or in all three.
    store_parities({a.even, b.even, c.even, d.even}, {0, 5, 6, 3}, term, stride);
    store_parities({a.odd, b.odd, c.odd, d.odd}, {4, 1, 2, 7}, term, stride);
    term += kBatch;
  }
  const auto cross = [](const Doubles3& a, const Doubles3& b, std::size_t axis) HWY_ATTR {
    const std::size_t next = (axis + 1) % 3;
    const std::size_t last = (axis + 2) % 3;
    return hn::NegMulAdd(a[last], b[next], a[next] * b[last]);
  };
  Doubles3 by_turning;
  HWY_UNROLL(3)
  for (std::size_t axis = 0; axis < 3; ++axis) {
    by_turning[axis] = hn::MulAdd(splat(-2), cross(by_difference, directions.difference, axis),
                                  cross(by_sum, directions.sum, axis));
  }
  return by_turning;
}

}  // namespace ebbwork::period_search::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
