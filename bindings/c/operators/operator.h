#pragma once

#include <string>

#include "bindings/c/operators/parser.h"
#include "src/base/bytes.h"

namespace ebbwork::bindings {

// A function of two elements that is given as text. The CPU interprets it, and a device compiles
// it. Only one thread may use it at a time.
class Operator {
public:
  enum class Gives : std::uint8_t { kCondition, kElement };

  // Throws InputError.
  Operator(std::string_view text, Element element, Gives gives);

  // It is valid for as long as this object lives.
  [[nodiscard]] kernels::OperatorText for_opencl() const { return {"given", opencl_, element_}; }

  // These run on the CPU. `first` is one element or empty.
  void sort(std::span<std::byte> values) const;
  void scan(std::span<std::byte> values) const;
  [[nodiscard]] Bytes reduce(ByteView first, ByteView values) const;

  // Whether the grouping makes no difference, apart from rounding, for some sample numbers.
  [[nodiscard]] bool seems_associative() const;

private:
  template <class T>
  Value evaluate(T a, T b) const;
  template <class T>
  T combine(T a, T b) const {
    return from_value<T>(evaluate(a, b));
  }

  Element element_;
  Expression expression_;
  std::string opencl_;
  mutable std::vector<Value> values_;  // of the steps
};

}  // namespace ebbwork::bindings
