// The statements that set limits. An action is written like a call, and a setting with =.
#pragma once

#include "rules/language/parser.h"

namespace ebbwork::rules {

// These compile the statement that began with `name`. They return false, and take no token, if
// there is no such action or setting.
bool parse_action(Parser& parser, const Token& name);
bool parse_setting(Parser& parser, const Token& name);

// Compiles the argument APP, and pushes one target. To allow for warnings, it returns the places of
// the known apps that the argument names, or kEvery.
using Targets = std::vector<double>;
Targets parse_apps(Parser& parser);

Names action_names();
Names setting_names();

}  // namespace ebbwork::rules
