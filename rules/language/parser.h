#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rules/language/flow.h"
#include "rules/language/lexer.h"
#include "rules/language/program.h"

namespace ebbwork::rules {

// An expression whose code has been written.
struct Operand {
  Type type = Type::kNumber;
  Span span;
  std::optional<double> constant = std::nullopt;  // if no sensor has a say in it
  // Its value on this machine with one CPU granted, if no other sensor has a say in it.
  double with_one_cpu = kUnknown;

  // For a comparison of `time` with a constant: the times of day at which it holds.
  double earliest = 0;
  double latest = kSecondsPerDay;
};

// A program while it is being compiled: what a rule file and those that it includes have in common.
struct Draft {
  struct Variable {
    std::size_t index = 0;
    Type type = Type::kNumber;
    std::optional<double> constant = std::nullopt;
    double with_one_cpu = kUnknown;
    std::optional<double> last_constant = std::nullopt;  // of its last assignment, in any branch
    bool varies = false;                                 // its assignments differ
    bool used = false;
    bool taken_for_latch = false;
    const Source* source = nullptr;  // with `name`, where it is first set
    Token name;
  };

  Program program;
  std::deque<Source> sources;
  std::map<std::string, Variable> variables;  // by name in lower case
  std::set<std::string> bare_programs;        // likewise
  std::vector<SourceDiagnostic> warnings;
  Flow flow;
  bool in_keep_below = false;
  std::size_t actions = 0;  // one for each target
  int nesting = 0;

  void emit(Op op, std::size_t index = 0) { program.code.push_back({op, index}); }
  void emit(Op op, std::size_t index, Origin origin);
  void emit_constant(double value) { program.code.push_back({Op::kConstant, 0, value}); }

  // Null if there is none. Finding a variable counts as using it.
  const Variable* use_variable(const Token& name);

  void warn(const Source& source, const Span& span, std::string cause);
  // Of a variable that seems meant to carry a state from one evaluation to the next.
  void warn_of_latch(const Source& source, const Token& name);
};

// One more level of brackets or branches, for as long as it lives. Throws RuleError if too deep.
class Nesting {
public:
  Nesting(Draft& draft, const Lexer& lexer);
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --draft_.nesting; }

private:
  Draft& draft_;
};

}  // namespace ebbwork::rules
