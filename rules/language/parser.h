// What the parts of the compiler share. It makes one pass, and emits instructions as it parses.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rules/language/compiler.h"
#include "rules/language/lexer.h"
#include "src/base/non_copyable.h"

namespace ebbwork::rules {

// Stands for `all` in place of an app's or a GPU's number. Arithmetic cannot produce it, since a
// result that is not finite becomes unknown.
inline constexpr double kEvery = std::numeric_limits<double>::infinity();

// What the compiler knows about an expression whose code it has emitted.
struct Operand {
  Type type = Type::kNumber;
  Span span = {};
  std::optional<double> constant = std::nullopt;  // its value, if that depends on no sensor

  // Its value on this machine with one CPU granted, if it depends on no other sensor.
  double with_one_cpu = kUnknown;

  // For a comparison of `time` with a constant, these are the times of day at which it holds.
  double earliest = 0;
  double latest = kSecondsPerDay;
};

struct Variable {
  std::size_t index = 0;
  const Source* source = nullptr;  // with `name`, the place where it is first set
  Token name;
  Operand last_value;           // that of its last assignment, in any branch
  bool is_conditional = false;  // that assignment stands in a branch
  bool varies = false;          // its assignments give it different values
  bool used = false;
  bool warned_of_forgetting = false;
};

// A throttle that a later setThrottle is probably not meant to replace: one from a lowerThrottle,
// or from an included file.
struct EarlierThrottle {
  double app = 0;  // its place among the known apps, or kEvery
  double least_percent = 0;
  bool is_lowering = false;
  const Source* source = nullptr;
  std::uint32_t line = 0;
};

// One branch, or the top level. All but `condition` serves only to warn of likely mistakes.
struct Block {
  std::string condition = {};     // such as "if onBattery" or "else"; empty at the top level
  bool runs_with_one_cpu = true;  // false if it is never taken when one CPU is granted

  // The variables that are set on every path through it, each with its value if that is constant.
  std::map<std::size_t, std::optional<double>> variables = {};
  std::vector<EarlierThrottle> throttles = {};
};

// What a rule file has in common with the files that it includes.
struct Compilation : Compiled {
  FileReader reader;
  std::vector<App> known_apps;  // ebbwork's own come first

  std::deque<Source> sources = {};
  std::vector<std::string> open_files = {};        // the includes that lead to the current file
  std::vector<Block> open_blocks = {Block()};      // the innermost is last
  std::map<std::string, Variable> variables = {};  // by name in lower case
  std::set<std::string> bare_programs = {};  // in lower case: words that isRunning took for names
  std::map<std::string, int> latch_calls = {};  // how often each text has come up
  bool in_keep_below = false;
  std::size_t bytes = 0;
  std::size_t actions = 0;  // counted once for each target
  int nesting = 0;

  void warn(const Source& source, const Span& span, std::string cause);

  // The value in the innermost open block that always sets the variable, or null if none does.
  [[nodiscard]] const std::optional<double>* find_assignment(std::size_t variable) const;
};

// The tokens of one file, and the compilation that they go into. Every function that takes a Parser
// starts at its current token, and throws RuleError at a mistake.
struct Parser : Lexer {
  Parser(const Source& file, Compilation& compilation) : Lexer(file), state(compilation) {}

  Compilation& state;

  [[nodiscard]] Block& block() const { return state.open_blocks.back(); }

  void emit(Instruction instruction) const { state.program.code.push_back(std::move(instruction)); }
  // NOLINTNEXTLINE(modernize-use-nodiscard): many callers need only the instruction
  Operand emit_constant(double value, Type type = Type::kNumber, const Span& span = {}) const;

  // Emits an instruction that replaces the two top values by `compute(evaluation, left, right)`.
  void emit_binary(auto compute) const {
    emit([compute = std::move(compute)](Evaluation& evaluation) mutable {
      const double right = evaluation.pop();
      evaluation.push(compute(evaluation, evaluation.pop(), right));
    });
  }

  // Returns null if there is no such variable. Finding one counts as using it.
  [[nodiscard]] Variable* use_variable(const Token& name) const;

  void warn(const Span& span, std::string cause) const {
    state.warn(source(), span, std::move(cause));
  }

  // For a variable that seems meant to carry a state from one evaluation to the next.
  void warn_of_forgetting(Variable& variable, const Token& name) const;
};

// Counts one more level of brackets or branches while it lives. Throws RuleError if that is too
// many.
class Nesting : NonCopyable {
public:
  explicit Nesting(const Parser& parser);
  ~Nesting() { --depth_; }

private:
  int& depth_;
};

}  // namespace ebbwork::rules
