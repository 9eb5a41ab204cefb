#include "bindings/c/operators/operator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bindings/c/errors.h"
#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/platform/memory.h"

namespace ebbwork::bindings {
namespace {

std::string_view opencl_name(Type type) {
  return type == Type::kInteger ? "long" : "R";
}

// The statements that give step i its value, in the variable v followed by i.
std::string opencl_of(const Step& step, std::size_t i, bool in_floats) {
  const std::string_view type = opencl_name(step.type);
  if (i < 2) return fmt::format("const {} v{} = {};", type, i, i == 0 ? 'a' : 'b');
  if (step.primitive != nullptr) {
    const auto [x, y, z] = step.operands;
    const std::string_view takes = opencl_name(step.primitive->takes);
    return fmt::format(
        "{0} v{1}; {{ {2} x = v{3}, y = v{4}; long z = v{5}; {0} r; {6}; v{1} = r; }}", type, i,
        takes, x, y, z, step.primitive->opencl);
  }
  if (step.type == Type::kInteger) return fmt::format("const long v{} = {}L;", i, step.constant);
  // Bits say the number exactly, and need no double precision where that is not used.
  if (!in_floats) return fmt::format("const R v{} = as_double({}L);", i, step.constant);
  const auto bits = std::bit_cast<std::uint32_t>(from_value<float>(step.constant));
  return fmt::format("const R v{} = as_float({}U);", i, bits);
}

std::string opencl_of(const Expression& expression, Element element, Operator::Gives gives) {
  const bool in_floats = element == Element::kFloat;
  std::string body;
  if (contains(expression.steps, Type::kReal, &Step::type))
    body = fmt::format("typedef {} R;", in_floats ? "float" : "double");
  for (std::size_t i = 0; i < expression.steps.size(); ++i)
    body += '\n' + opencl_of(expression.steps[i], i, in_floats);
  const bool is_condition = gives == Operator::Gives::kCondition;
  return fmt::format("{}\nreturn v{}{};", body, expression.result, is_condition ? " != 0" : "");
}

Type wanted_type(Element element, Operator::Gives gives) {
  return gives == Operator::Gives::kElement && is_floating(element) ? Type::kReal : Type::kInteger;
}

}  // namespace

Operator::Operator(std::string_view text, Element element, Gives gives)
    : element_(element),
      expression_(parse_operator(text, element, wanted_type(element, gives))),
      opencl_(opencl_of(expression_, element, gives)),
      values_(transformed(expression_.steps, &Step::constant)) {
  if (expression_.steps[expression_.result].type == wanted_type(element, gives)) return;
  refuse("the operator {} gives a real number, {}", excerpt(text),
         gives == Gives::kCondition
             ? "but must be a condition such as a < b"
             : "but the array holds integers; round the number, or use an array of real numbers");
}

Value Operator::evaluate(Value a, Value b) const {
  Value* const values = values_.data();
  values[0] = a;
  values[1] = b;
  for (std::size_t i = 2; const Step& step : std::span(expression_.steps).subspan(2)) {
    const auto [x, y, z] = step.operands;
    if (step.primitive != nullptr)
      values[i] = step.primitive->on_cpu(values[x], values[y], values[z]);
    ++i;
  }
  return values[expression_.result];
}

void Operator::sort(std::span<std::byte> values) const {
  with_signed_type(element_, [&]<class T>(T /*zero*/) {
    std::ranges::stable_sort(array_of<T>(values), [this](T a, T b) {
      return !std::isnan(a) && (std::isnan(b) || evaluate(to_value(a), to_value(b)) != 0);
    });
  });
}

void Operator::scan(std::span<std::byte> values) const {
  with_signed_type(element_, [&]<class T>(T /*zero*/) {
    const std::span<T> all = array_of<T>(values);
    std::partial_sum(all.begin(), all.end(), all.begin(),
                     [this](T a, T b) { return combine(a, b); });
  });
}

Bytes Operator::reduce(ByteView first, ByteView values) const {
  if (first.empty() && values.empty()) refuse("an empty array needs a first value to be reduced");
  const std::size_t size = bytes_in(element_);
  Bytes total = copy_of(first.empty() ? values.first(size) : first);
  with_signed_type(element_, [&]<class T>(T /*zero*/) {
    T& result = array_of<T>(std::span(total))[0];
    for (const T value : array_of<const T>(values.subspan(size - first.size())))
      result = combine(result, value);
  });
  return total;
}

}  // namespace ebbwork::bindings
