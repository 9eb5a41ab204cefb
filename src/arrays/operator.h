#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string_view>

// Defines a function of two elements `a` and `b`, of the type T, that runs on any device:
//
//   EBBWORK_OPERATOR(larger, { return a < b ? b : a; });
//
// The body must be both C++ and OpenCL C. It can use no variable or macro from outside, and of
// either language's library only the names in opencl_words.
#define EBBWORK_OPERATOR(name, ...)                                                \
  static const ::ebbwork::arrays::Operator name {                                  \
    #name, #__VA_ARGS__, []<class T>([[maybe_unused]] T a, [[maybe_unused]] T b) { \
      using namespace ::ebbwork::arrays::opencl_words;                             \
      __VA_ARGS__                                                                  \
    }                                                                              \
  }

namespace ebbwork::arrays {

template <class Function>
struct Operator {
  std::string_view name;
  std::string_view body;
  Function function;
};

template <class Function>
Operator(std::string_view, std::string_view, Function) -> Operator<Function>;

namespace opencl_words {
using uint = std::uint32_t;
using ulong = std::uint64_t;
// NOLINTBEGIN(misc-unused-using-decls): they are for users
using std::ceil, std::copysign, std::fabs, std::floor, std::fma, std::fmax, std::fmin;
using std::cos, std::exp, std::log, std::pow, std::sin;
using std::isinf, std::isnan, std::max, std::min, std::signbit, std::sqrt;
// NOLINTEND(misc-unused-using-decls)
}  // namespace opencl_words

}  // namespace ebbwork::arrays
