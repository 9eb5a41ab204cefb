#include "rules/language/parser.h"

#include <ranges>
#include <utility>

namespace ebbwork::rules {

void Compilation::warn(const Source& source, const Span& span, std::string cause) {
  constexpr std::size_t kMostWarnings = 20;
  if (warnings.size() < kMostWarnings) warnings.emplace_back(source, span, std::move(cause));
}

const std::optional<double>* Compilation::find_assignment(std::size_t variable) const {
  for (const Block& block : std::views::reverse(open_blocks)) {
    if (block.variables.contains(variable)) return &block.variables.at(variable);
  }
  return nullptr;
}

Operand Parser::emit_constant(double value, Type type, const Span& span) const {
  emit([value](Evaluation& evaluation) { evaluation.push(value); });
  return {type, span, value, value};
}

Variable* Parser::use_variable(const Token& name) const {
  const auto found = state.variables.find(name.key);
  if (found == state.variables.end()) return nullptr;
  found->second.used = true;
  return &found->second;
}

void Parser::warn_of_forgetting(Variable& variable, const Token& name) const {
  if (std::exchange(variable.warned_of_forgetting, true)) return;
  warn(name.span,
       fmt::format("{} does not keep its value from one evaluation to the next; for a state that "
                   "lasts from one condition until another, write latch(START, END)",
                   excerpt(name.text)));
}

Nesting::Nesting(const Parser& parser) : depth_(parser.state.nesting) {
  if (++depth_ > kDeepestNesting) {
    parser.fail_here(
        fmt::format("brackets and branches nest more than {} deep here", kDeepestNesting));
  }
}

}  // namespace ebbwork::rules
