#include "bindings/c/operators/primitives.h"

#include <cmath>
#include <limits>
#include <vector>

#include "src/arrays/operator.h"

namespace ebbwork::bindings {
namespace {

// The bodies below are both C++ and OpenCL C. These are the further words of OpenCL that they use.
namespace more_opencl_words {
using namespace arrays::opencl_words;
using std::fmod, std::round;  // NOLINT(misc-unused-using-decls): the bodies are templates

long convert_long_sat(double x) {
  if (x >= 0x1p63) return std::numeric_limits<long>::max();
  return std::isnan(x) ? 0 : static_cast<long>(std::max(x, -0x1p63));
}
}  // namespace more_opencl_words

template <class In, class Out, class Body>
Primitive primitive(std::string_view name, std::size_t operands, std::string_view opencl,
                    Body /*body*/) {
  const auto type = [](bool is_integer) { return is_integer ? Type::kInteger : Type::kReal; };
  return {name,
          operands,
          type(std::is_integral_v<In>),
          type(std::is_integral_v<Out>),
          opencl,
          [](Value x, Value y, Value z) {
            Out r = 0;
            Body()(from_value<In>(x), from_value<In>(y), z, r);
            return to_value(r);
          }};
}

// NOLINTBEGIN(*-implicit-bool-conversion, *-macro-parentheses, *-nested-conditional-operator)
#define PRIMITIVE(name, operands, In, Out, ...)                                         \
  primitive<In, Out>(name, operands, #__VA_ARGS__,                                      \
                     [](In x, [[maybe_unused]] In y, [[maybe_unused]] long z, Out& r) { \
                       using namespace more_opencl_words;                               \
                       __VA_ARGS__;                                                     \
                     })
#define FOR_BOTH_TYPES(name, operands, ...) \
  PRIMITIVE(name, operands, long, long, __VA_ARGS__), PRIMITIVE(name, operands, R, R, __VA_ARGS__)
#define COMPARISON(sign) \
  PRIMITIVE(#sign, 2, long, long, r = x sign y), PRIMITIVE(#sign, 2, R, long, r = x sign y)
#define ARITHMETIC(sign)                                               \
  PRIMITIVE(#sign, 2, long, long, r = (long)((ulong)x sign(ulong) y)), \
      PRIMITIVE(#sign, 2, R, R, r = x sign y)
#define ROUNDING(name, rounded) \
  PRIMITIVE(name, 1, long, long, r = x), PRIMITIVE(name, 1, R, long, r = convert_long_sat(rounded))

// clang-format off
template <class R>
std::vector<Primitive> all_primitives() {
  return {
    ARITHMETIC(+), ARITHMETIC(-), ARITHMETIC(*),
    PRIMITIVE("-", 1, long, long, r = (long)-(ulong)x),
    PRIMITIVE("-", 1, R, R, r = -x),

    // Quotients are rounded down, so a remainder has the sign of the divisor. A CPU would stop the
    // program at a division by 0, or of the least integer by -1.
    PRIMITIVE("/", 2, long, long,
              r = y == 0 ? 0 : y == -1 ? (long)-(ulong)x : x / y - (x % y != 0 && (x ^ y) < 0)),
    PRIMITIVE("/", 2, R, R, r = x / y),
    PRIMITIVE("%", 2, long, long,
              r = y == 0 || y == -1 ? 0 : x % y; if (r != 0 && (r ^ y) < 0) r += y),
    PRIMITIVE("%", 2, R, R, r = fmod(x, y); if (r != 0 && (r < 0) != (y < 0)) r += y),

    PRIMITIVE("&", 2, long, long, r = x & y),
    PRIMITIVE("|", 2, long, long, r = x | y),
    PRIMITIVE("^", 2, long, long, r = x ^ y),
    PRIMITIVE("~", 1, long, long, r = ~x),
    // A negative count shifts the other way.
    PRIMITIVE("<<", 2, long, long,
              r = y > 63 ? 0 : y >= 0 ? (long)((ulong)x << y) : x >> (y < -63 ? 63 : -y)),
    PRIMITIVE(">>", 2, long, long,
              r = y < -63 ? 0 : y <= 0 ? (long)((ulong)x << -y) : x >> (y > 63 ? 63 : y)),

    COMPARISON(<), COMPARISON(<=), COMPARISON(>), COMPARISON(>=), COMPARISON(==), COMPARISON(!=),
    PRIMITIVE("!", 1, long, long, r = x == 0),
    PRIMITIVE("&&", 2, long, long, r = x != 0 && y != 0),
    PRIMITIVE("||", 2, long, long, r = x != 0 || y != 0),
    FOR_BOTH_TYPES("?", 3, r = z != 0 ? x : y),

    FOR_BOTH_TYPES("min", 2, r = y < x ? y : x),
    FOR_BOTH_TYPES("max", 2, r = y > x ? y : x),
    PRIMITIVE("abs", 1, long, long, r = x < 0 ? (long)-(ulong)x : x),
    PRIMITIVE("abs", 1, R, R, r = fabs(x)),
    PRIMITIVE("gcd", 2, long, long,
              ulong m = x < 0 ? -(ulong)x : (ulong)x;
              for (ulong n = y < 0 ? -(ulong)y : (ulong)y; n != 0;) {
                const ulong rest = m % n; m = n; n = rest;
              }
              r = (long)m),

    ROUNDING("floor", floor(x)), ROUNDING("ceil", ceil(x)), ROUNDING("round", round(x)),
    ROUNDING("trunc", x),
    PRIMITIVE("real", 1, long, R, r = (R)x),
    PRIMITIVE("real", 1, R, R, r = x),

    PRIMITIVE("sqrt", 1, R, R, r = sqrt(x)),
    PRIMITIVE("exp", 1, R, R, r = exp(x)),
    PRIMITIVE("log", 1, R, R, r = log(x)),
    PRIMITIVE("sin", 1, R, R, r = sin(x)),
    PRIMITIVE("cos", 1, R, R, r = cos(x)),
    PRIMITIVE("pow", 2, R, R, r = pow(x, y)),
  };
}
// clang-format on
// NOLINTEND(*-implicit-bool-conversion, *-macro-parentheses, *-nested-conditional-operator)

#undef ROUNDING
#undef ARITHMETIC
#undef COMPARISON
#undef FOR_BOTH_TYPES
#undef PRIMITIVE

}  // namespace

std::span<const Primitive> primitives_for(Element element) {
  static const std::vector<Primitive> in_floats = all_primitives<float>();
  static const std::vector<Primitive> in_doubles = all_primitives<double>();
  return element == Element::kFloat ? in_floats : in_doubles;
}

}  // namespace ebbwork::bindings
