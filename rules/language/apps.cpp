// The argument APP of an action: all, the name of an app, or project(NAME).

#include "rules/language/actions.h"
#include "src/protocol/client_state.h"

namespace ebbwork::rules {
namespace {

// A name may be given by a variable, if that holds the same one in every evaluation.
std::string pattern_of(const Parser& parser, const Token& name, std::string_view expected) {
  std::string pattern(name.text);
  if (const Variable* variable = parser.use_variable(name)) {
    const Operand& value = variable->last_value;
    pattern = value.type == Type::kName && value.constant && !variable->is_conditional
                  ? parser.state.program.names[static_cast<std::size_t>(*value.constant)]
                  : "";
  }
  const bool bare = name.kind == Token::Kind::kWord;
  if (pattern.empty() ||
      (bare ? !is_letter(pattern[0]) && pattern[0] != '*' : name.kind != Token::Kind::kQuoted)) {
    parser.fail(name.span, fmt::format("expected {}", expected));
  }
  return pattern;
}

// Pushes the pattern's number, and returns the places of the known apps that it matches.
Targets emit_pattern(const Parser& parser, const AppPattern& pattern) {
  std::vector<AppPattern>& patterns = parser.state.program.app_patterns;
  parser.emit_constant(static_cast<double>(patterns.size()));
  patterns.push_back(pattern);
  Targets known;
  for (std::size_t i = 0; i < parser.state.known_apps.size(); ++i) {
    if (pattern.matches(parser.state.known_apps[i])) known.push_back(static_cast<double>(i));
  }
  return known;
}

// Parses what follows "project(".
Targets parse_project(Parser& parser) {
  const Token name = parser.peek();
  const std::string text =
      pattern_of(parser, name, R"(a project's name or address, as in project("Einstein@Home"))");
  parser.take();
  if (!parser.at(")"))
    parser.fail(name.span, "put quotes around an address, or a name with a space");
  parser.take();
  const bool is_address = text.find_first_of("/:") != std::string::npos;
  Targets known = emit_pattern(
      parser, {to_lower(is_address ? protocol::project_folder_name(text) : text), true});
  if (known.empty()) {
    parser.warn(
        name.span,
        fmt::format(
            "no BOINC client here has an app of a project {}, so this does nothing until one has",
            excerpt(text)));
  }
  return known;
}

}  // namespace

// One file may serve machines with different apps, so an app that this one lacks is no error,
// unless its name looks like a typing mistake for one of ebbwork's own.
Targets parse_apps(Parser& parser) {
  if (parser.at(")") || parser.accept("all")) {
    parser.emit_constant(kEvery);
    return {kEvery};
  }
  const Token name = parser.peek();
  const std::string pattern =
      pattern_of(parser, name, "an app's name, or all, as in setThrottle(all, 50%)");
  parser.take();
  if (name.key == "project" && parser.accept("(", Expect::kName)) return parse_project(parser);
  if (Targets known = emit_pattern(parser, {to_lower(pattern)}); !known.empty()) return known;

  const Names own = names_in(parser.state.program.apps);
  const std::string cause = fmt::format("there is no app {}", excerpt(pattern));
  if (name.kind == Token::Kind::kWord && closest(pattern, own))
    parser.fail(name.span, cause + did_you_mean(pattern, own));
  const Names all = names_in(parser.state.known_apps);
  parser.warn(name.span, fmt::format("{} here, so this does nothing until there is{}", cause,
                                     did_you_mean(pattern, all, "; write all, or " + one_of(all))));
  return {};
}

}  // namespace ebbwork::rules
