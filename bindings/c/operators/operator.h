#pragma once

#include <string>

#include "bindings/c/operators/parser.h"
#include "src/base/bytes.h"

namespace ebbwork::bindings {

// Calls `function` with a zero of that type, which is one of those that the interface has.
template <class Function>
auto with_signed_type(Element element, const Function& function) {
  if (element == Element::kInt) return function(std::int32_t{});
  if (element == Element::kLong) return function(std::int64_t{});
  return element == Element::kFloat ? function(float{}) : function(double{});
}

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

  template <class T>
  [[nodiscard]] T combine(T a, T b) const {
    return from_value<T>(evaluate(to_value(a), to_value(b)));
  }

  [[nodiscard]] Element element() const { return element_; }
  [[nodiscard]] const std::vector<Step>& steps() const { return expression_.steps; }
  // The value of a step in the last call.
  [[nodiscard]] Value last_value(std::size_t step) const { return values_[step]; }

private:
  Value evaluate(Value a, Value b) const;

  Element element_;
  Expression expression_;
  std::string opencl_;
  mutable std::vector<Value> values_;  // of the steps
};

}  // namespace ebbwork::bindings
