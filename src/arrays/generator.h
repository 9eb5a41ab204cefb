#pragma once

#include "src/arrays/operator.h"

// Defines the elements of a batch, for any device:
//
//   EBBWORK_GENERATOR(hilbert, { re = 1 / (given[matrix] + row + column); });
//
// The body sets the doubles `re` and `im`, which start as 0. It has the ulong `matrix`, the uints
// `row` and `column`, and the doubles `given[]`. Otherwise it is like that of an EBBWORK_OPERATOR.
#define EBBWORK_GENERATOR(name, ...)                                                    \
  static const ::ebbwork::arrays::Generator name {                                      \
    #name, #__VA_ARGS__,                                                                \
        []([[maybe_unused]] std::uint64_t matrix, [[maybe_unused]] std::uint32_t row,   \
           [[maybe_unused]] std::uint32_t column, [[maybe_unused]] const double* given, \
           [[maybe_unused]] double& re, [[maybe_unused]] double& im) {                  \
          using namespace ::ebbwork::arrays::opencl_words;                              \
          __VA_ARGS__                                                                   \
        }                                                                               \
  }

namespace ebbwork::arrays {

template <class Function>
struct Generator {
  std::string_view name;
  std::string_view body;
  Function function;
};

template <class Function>
Generator(std::string_view, std::string_view, Function) -> Generator<Function>;

}  // namespace ebbwork::arrays
