#include "rules/language/program.h"

#include <algorithm>

#include "rules/language/values.h"

namespace ebbwork::rules {
namespace {

bool holds(Op op, double left, double right) {
  switch (op) {
    case Op::kLess:
      return left < right;
    case Op::kLessOrEqual:
      return left <= right;
    case Op::kGreater:
      return left > right;
    case Op::kGreaterOrEqual:
      return left >= right;
    case Op::kEqual:
      return left == right;
    default:
      return left != right;
  }
}

double calculate(Op op, double left, double right) {
  switch (op) {
    case Op::kAdd:
      return left + right;
    case Op::kSubtract:
      return left - right;
    case Op::kMultiply:
      return left * right;
    case Op::kDivide:
      return right != 0 ? left / right : kUnknown;
    case Op::kMin:
    case Op::kAnd:
      return std::min(left, right);
    case Op::kMax:
    case Op::kOr:
      return std::max(left, right);
    default:
      return holds(op, left, right) ? 1 : 0;
  }
}

}  // namespace

double apply(Op op, double left, double right) {
  if (op == Op::kAnd && (left == 0 || right == 0)) return 0;
  if (op == Op::kOr && (left == 1 || right == 1)) return 1;
  if (!known(left) || !known(right)) return kUnknown;
  const double result = calculate(op, left, right);
  return std::isfinite(result) ? result : kUnknown;
}

}  // namespace ebbwork::rules
