#include "rules/language/parser.h"

#include <utility>

#include "rules/language/compiler.h"
#include "src/base/text.h"

namespace ebbwork::rules {

void Draft::emit(Op op, std::size_t index, Origin origin) {
  program.code.push_back({op, index, 0, program.origins.size()});
  program.origins.push_back(std::move(origin));
}

const Draft::Variable* Draft::use_variable(const Token& name) {
  const auto found = variables.find(name.key);
  if (found == variables.end()) return nullptr;
  found->second.used = true;
  return &found->second;
}

void Draft::warn(const Source& source, const Span& span, std::string cause) {
  constexpr std::size_t kMostWarnings = 20;
  if (warnings.size() < kMostWarnings) warnings.emplace_back(source, span, std::move(cause));
}

void Draft::warn_of_latch(const Source& source, const Token& name) {
  if (std::exchange(variables.at(name.key).taken_for_latch, true)) return;
  warn(source, name.span,
       fmt::format("{} does not keep its value from one evaluation to the next, so it cannot last "
                   "from one condition until another; linger() makes a condition last for a time",
                   excerpt(name.text)));
}

Nesting::Nesting(Draft& draft, const Lexer& lexer) : draft_(draft) {
  if (draft_.nesting == kDeepestNesting) {
    lexer.fail(lexer.peek().span,
               fmt::format("brackets and branches nest more than {} deep here", kDeepestNesting));
  }
  ++draft_.nesting;
}

}  // namespace ebbwork::rules
