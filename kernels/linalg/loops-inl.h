#if defined(EBBWORK_KERNELS_LINALG_LOOPS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef EBBWORK_KERNELS_LINALG_LOOPS_INL_H
#undef EBBWORK_KERNELS_LINALG_LOOPS_INL_H
#else
#define EBBWORK_KERNELS_LINALG_LOOPS_INL_H
#endif

#include <array>

#include "kernels/linalg/lanes-inl.h"
#include "kernels/linalg/loops.h"

HWY_BEFORE_NAMESPACE();
namespace ebbwork::kernels::linalg::HWY_NAMESPACE {

template <Scalar T>
class VectorLoops final : public Loops<T> {
public:
  [[nodiscard]] double largest(std::span<const double> values) const override {
    Largest most{};
    std::size_t i = 0;
    const std::size_t whole = values.size() - values.size() % kStep<double>;
#pragma GCC unroll 4
    for (; i < whole; i += kStep<double>) most.add(load(&values[i]));
    for (; i < values.size(); ++i) most.add(hn::Set(kWide, values[i]));
    return most.value();
  }

  void subtract_dots(Lines<const T> a, Range is, Range js, const T* x, T* y) const override {
    std::size_t i = is.begin;
    for (; i + kTogether <= is.end; i += kTogether) dots_of<kTogether>(a, i, js, x, y);
    for (; i < is.end; ++i) dots_of<1>(a, i, js, x, y);
  }

  void subtract_lines(Lines<const T> a, Range is, Range js, const T* x, T* y) const override {
    std::size_t i = is.begin;
    for (; i + kTogether <= is.end; i += kTogether) multiples_of<kTogether>(a, i, js, x, y);
    for (; i < is.end; ++i) multiples_of<1>(a, i, js, x, y);
  }

  void add_outer(Sheet<T>& a, Range is, Range js, const T* x, const T* y) const override {
    std::size_t i = is.begin;
    for (; i + 4 <= is.end; i += 4) outer_of<4>(a, i, js, x, y);
    for (; i < is.end; ++i) outer_of<1>(a, i, js, x, y);
  }

  void rotate_rows(Sheet<T>& a, std::size_t i, Range js, const Rotation<T>& by) const override {
    const Turn<Wide> turn(by);
    T* const x = a[i];
    T* const y = a[i + 1];
    for (std::size_t j = js.begin; j < js.end; j += kStep<T>) turn.apply(x + j, y + j);
  }

  void rotate_columns(Sheet<T>& a, Range is, std::size_t j, const Rotation<T>& by) const override {
    const std::size_t stride = a.stride();
    T* x = a[is.begin] + j;
    if constexpr (kIsComplex<T>) {
      const Turn<Narrow> turn(by);
      for (std::size_t i = is.begin; i < is.end; ++i, x += stride) turn.apply(x, x + 1);
    } else {
      // Rotating two neighbouring real numbers is the same as one complex multiplication.
      const Factor<Complex, Narrow> factor({by.a, -by.b});
      for (std::size_t i = is.begin; i < is.end; ++i, x += stride) {
        store(factor.fused_times(load<Narrow>(x)), x);
      }
    }
  }

  void take_step(Sheet<T>& a, std::size_t size, const HermitianStep<T>& step) const override {
    const auto [u, w, x, lower, upper] = step;
    for (std::size_t i = 0; i < size; ++i) {
      T* const row = a[i];
      const Factor<T> u_i(-conjugate(u[i]));
      const Factor<T> w_i(-conjugate(w[i]));
      const Factor<T> x_i(conjugate(x[i]));
      Dot<T> dot{};
      const auto updated = [&, u = u, w = w](std::size_t j) HWY_ATTR {
        return w_i.add_to(u_i.add_to(load(row + j), load(w + j)), load(u + j));
      };
      const auto use = [&, x = x, upper = upper](std::size_t j, Doubles values) HWY_ATTR {
        store(values, row + j);
        dot.add(load(x + j), values);
        store(x_i.add_to(load(upper + j), values), upper + j);
      };
      std::size_t j = 0;
      for (; j + kStep<T> <= i; j += kStep<T>) use(j, updated(j));
      if (j < i) {
        use(j, hn::IfThenElseZero(hn::FirstN(kWide, (i - j) * sizeof(T) / 8), updated(j)));
      }
      lower[i] = dot.total();
    }
  }

private:
  // The number of lines that are read at once. Reading more of them brings in a triangle faster
  // when it is not in the cache.
  static constexpr std::size_t kTogether = kIsComplex<T> ? 4 : 8;

  template <class D>
  struct Turn {
    HWY_INLINE explicit Turn(const Rotation<T>& by)
        : a(by.a), minus_b(-by.b), b_conjugate(conjugate(by.b)) {}

    HWY_INLINE void apply(T* first, T* second) const {
      const auto x = load<D>(first);
      const auto y = load<D>(second);
      store(b_conjugate.add_to(a.times(x), y), first);
      store(minus_b.add_to(a.times(y), x), second);
    }

    Factor<double, D> a;
    Factor<T, D> minus_b;
    Factor<T, D> b_conjugate;
  };

  template <std::size_t Count>
  static HWY_INLINE void dots_of(Lines<const T> a, std::size_t i, Range js, const T* x, T* y) {
    std::array<const T*, Count> lines{};
    std::array<Dot<T>, Count> dots{};
    unrolled<Count>([&](std::size_t n) { lines[n] = a[i + n]; });
    std::size_t j = js.begin;
    for (; j + kStep<T> <= js.end; j += kStep<T>) {
      unrolled<Count>([&](std::size_t n)
                          HWY_ATTR { dots[n].add(load(lines[n] + j), load(x + j)); });
    }
    unrolled<Count>([&](std::size_t n) HWY_ATTR { y[i + n] -= dots[n].total(); });
    for (; j < js.end; ++j) {
      for (std::size_t n = 0; n < Count; ++n) y[i + n] -= a[i + n][j] * x[j];
    }
  }

  template <std::size_t Count>
  static HWY_INLINE void multiples_of(Lines<const T> a, std::size_t i, Range js, const T* x, T* y) {
    std::array<const T*, Count> lines{};
    std::array<Factor<T>, Count> factors;
    unrolled<Count>([&](std::size_t n) HWY_ATTR {
      lines[n] = a[i + n];
      factors[n] = Factor<T>(-x[i + n]);
    });
    std::size_t j = js.begin;
    for (; j + kStep<T> <= js.end; j += kStep<T>) {
      Doubles sum = load(y + j);
      unrolled<Count>([&](std::size_t n)
                          HWY_ATTR { sum = factors[n].add_to(sum, load(lines[n] + j)); });
      store(sum, y + j);
    }
    for (; j < js.end; ++j) {
      for (std::size_t n = 0; n < Count; ++n) y[j] -= x[i + n] * a[i + n][j];
    }
  }

  template <std::size_t Count>
  static HWY_INLINE void outer_of(Sheet<T>& a, std::size_t i, Range js, const T* x, const T* y) {
    std::array<T*, Count> rows{};
    std::array<Factor<T>, Count> factors;
    unrolled<Count>([&](std::size_t n) HWY_ATTR {
      rows[n] = a[i + n];
      factors[n] = Factor<T>(x[i + n]);
    });
    for (std::size_t j = js.begin; j < js.end; j += kStep<T>) {
      const Doubles shared = load(y + j);
      unrolled<Count>([&](std::size_t n) HWY_ATTR {
        store(factors[n].add_to(load(rows[n] + j), shared), rows[n] + j);
      });
    }
  }
};

inline Toolkit toolkit() {
  static const VectorLoops<double> real;
  static const VectorLoops<Complex> complex;
  return {&real, &complex};
}

}  // namespace ebbwork::kernels::linalg::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
