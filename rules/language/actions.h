// The statements that set limits.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rules/language/expressions.h"

namespace ebbwork::rules {

class Actions {
public:
  Actions(Lexer& lexer, Draft& draft) : lexer_(lexer), draft_(draft), expressions_(lexer, draft) {}

  // These compile the statement that began with `name`, which stands in a branch with `condition`.
  // They return false, and take no token, if there is no such action or setting.
  bool parse_call(const Token& name, const std::string& condition);
  bool parse_setting(const Token& name, const std::string& condition);

  static std::vector<std::string_view> call_names();
  static std::vector<std::string_view> setting_names();

private:
  // These push targets. The first returns them, and the others how many.
  std::vector<double> apps();
  std::size_t gpu();
  std::size_t apps_to_pause();
  std::size_t throttle_of_apps(Op op, const Token& name, bool in_branch);

  void threads();
  Operand throttle();
  // `advice` is for a word that is like none of the names.
  void choice(std::string_view what, std::span<const std::string_view> names,
              std::string_view advice = "");
  Operand amount(std::string_view what, Type type, double least, double most,
                 std::string_view range);
  void emit(Op op, std::size_t targets, const Token& name, const std::string& condition);

  Lexer& lexer_;
  Draft& draft_;
  Expressions expressions_;
};

}  // namespace ebbwork::rules
