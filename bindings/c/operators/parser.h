// Reads an operator's expression. docs/bindings.md defines the language.
#pragma once

#include <array>
#include <vector>

#include "bindings/c/operators/primitives.h"

namespace ebbwork::bindings {

// One value of an expression: an element, a constant, or a primitive of earlier steps.
struct Step {
  Type type = Type::kInteger;
  const Primitive* primitive = nullptr;
  std::array<std::size_t, 3> operands = {};
  Value constant = 0;

  auto operator<=>(const Step&) const = default;
};

// The first two steps are the elements a and b.
struct Expression {
  std::vector<Step> steps;
  std::size_t result = 0;
};

// The result is converted to a real number if `wanted` says so. Throws InputError.
Expression parse_operator(std::string_view text, Element element, Type wanted);

}  // namespace ebbwork::bindings
