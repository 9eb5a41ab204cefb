// The structure of a rule file: statements, branches, variables and includes.
#include "rules/language/compiler.h"

#include "rules/language/actions.h"
#include "rules/language/expressions.h"
#include "rules/profiles.h"
#include "src/base/lists.h"

namespace ebbwork::rules {
namespace {

void parse_block(Parser& parser);

void parse_file(Compilation& state, const std::string& name, ByteView bytes) {
  state.bytes += bytes.size();
  state.open_files.push_back(name);
  Parser parser(state.sources.emplace_back(Source{name, with_unix_line_ends(decode_text(bytes))}),
                state);
  parse_block(parser);
  if (!parser.at(Token::Kind::kEnd))
    parser.fail_here(fmt::format("this {} belongs to no if", parser.peek().key));
  state.open_files.pop_back();
}

// Returns the name and the contents of the file or profile that an include names.
std::pair<std::string, Bytes> read_included(const Parser& parser, const Token& name) try {
  if (to_lower(name.text).ends_with(kRuleFileExtension)) {
    const fs::path path = fs::path(parser.state.open_files.front()).parent_path() / name.text;
    return {path, parser.state.reader(path)};
  }
  const Profile& profile = profile_named(name.text);
  return {std::string(profile.name), copy_of(bytes_of(profile.text))};
} catch (const InputError& error) {
  parser.fail(name.span, printable(error.what()));
}

// Only a rule file in the same folder can be named, so that rules cannot be used to read others.
void parse_include(Parser& parser) {
  const bool bracketed = parser.accept("(", Expect::kName);
  const Token token = parser.take_name("a profile's or a file's name");
  if (token.text.find_first_of("/\\") != std::string_view::npos || parser.at("/")) {
    parser.fail(token.span, "only a file in the same folder can be included");
  }
  if (bracketed) parser.require(")");
  const auto [name, bytes] = read_included(parser, token);
  if (contains(parser.state.open_files, name)) {
    parser.fail(token.span, fmt::format("{} includes itself", excerpt(token.text)));
  }
  if (parser.state.open_files.size() > kDeepestInclude ||
      parser.state.sources.size() > kMostIncludes ||
      parser.state.bytes + bytes.size() > kMostBytes) {
    parser.fail(token.span,
                fmt::format("too much is included: the limits are {} deep, {} files and {} KiB",
                            kDeepestInclude, kMostIncludes, kMostBytes >> 10));
  }
  parse_file(parser.state, name, bytes);
}

void parse_version(Parser& parser) {
  if (!parser.at(Token::Kind::kLiteral)) parser.fail_expecting("the language's version");
  const Token number = parser.take();
  if (number.literal.type != Type::kNumber || number.literal.value != kLanguageVersion) {
    parser.fail(
        number.span,
        fmt::format(
            "this ebbwork reads rules of version {} only; a later one needs a newer ebbwork",
            kLanguageVersion));
  }
}

void parse_assignment(Parser& parser, const Token& name) {
  if (name.key == "granted") {
    parser.fail(name.span, "the client decides what is granted; did you mean numthreads?");
  }
  Compilation& state = parser.state;
  const bool is_new = !state.variables.contains(name.key);
  const Operand value =
      is_new ? parse_expression(parser)
             : parse_expression(parser, state.variables.at(name.key).last_value.type);
  if (is_new && value.type == Type::kName && state.bare_programs.contains(name.key)) {
    parser.fail(name.span, "isRunning above took this for a program's name; set it before that");
  }
  Variable& variable =
      state.variables
          .try_emplace(name.key, Variable{state.variables.size(), &parser.source(), name, value})
          .first->second;
  const bool differs =
      !is_new && (!value.constant || value.constant != variable.last_value.constant);
  // If an earlier branch changed the variable and this one sets it back to the value that it has at
  // every evaluation anyway, the writer expects it to be remembered.
  const std::optional<double>* const usual = state.find_assignment(variable.index);
  if (differs && value.type == Type::kTruth && value.constant &&
      parser.block().condition != "else" && usual != nullptr && *usual == value.constant) {
    parser.warn_of_forgetting(variable, name);
  }
  variable.varies |= differs;
  variable.last_value = value;
  variable.is_conditional = !parser.block().condition.empty();
  parser.block().variables[variable.index] = value.constant;
  parser.emit([index = variable.index](Evaluation& evaluation) { evaluation.store(index); });
}

void parse_statement(Parser& parser) {
  if (!parser.at(Token::Kind::kWord) || is_keyword(parser.peek().key)) {
    parser.fail_here(fmt::format("a statement cannot start with {}", excerpt(parser.peek().text)));
  }
  const Token name = parser.take();
  if (parse_setting(parser, name)) return;
  if (parser.accept("=")) {
    name.key == "version" ? parse_version(parser) : parse_assignment(parser, name);
  } else if (!parse_action(parser, name)) {
    Names names = action_names();
    names.insert(names.end(), {"if", "elseif", "else", "endif", "include"});
    parser.fail(name.span, fmt::format("{} is not an action{}{}", excerpt(name.text),
                                       parser.at("(") ? "" : ", and no = follows it",
                                       hint_for_unknown(name.text, names)));
  }
}

Block parse_branch(Parser& parser, const std::string& condition, bool runs_with_one_cpu) {
  parser.state.open_blocks.push_back(
      {condition, runs_with_one_cpu && parser.block().runs_with_one_cpu});
  parse_block(parser);
  Block branch = std::move(parser.block());
  parser.state.open_blocks.pop_back();
  return branch;
}

// Notes in the enclosing block what the branches of an if have set. A missing else counts as an
// empty branch.
void join_branches(const Parser& parser, const std::vector<Block>& branches) {
  std::map<std::size_t, std::size_t> branches_that_set;
  for (const Block& branch : branches) {
    std::ranges::copy(branch.throttles, std::back_inserter(parser.block().throttles));
    for (const auto& [variable, constant] : branch.variables) {
      if (++branches_that_set[variable] == branches.size() ||
          parser.state.find_assignment(variable) != nullptr) {
        parser.block().variables[variable] = std::nullopt;
      }
    }
  }
}

// An elseif is compiled as an if inside an else.
void parse_if(Parser& parser) {
  const Nesting nesting(parser);
  const Span opening = parser.peek().span;
  std::vector<Block> branches;
  bool taken_with_one_cpu = false;
  do {
    const Span start = parser.take().span;
    const double with_one_cpu = parse_expression(parser, Type::kTruth).with_one_cpu;
    const std::string condition = parser.origin_of(parser.since(start)).text;
    parser.require("then");
    parser.emit(&Evaluation::begin_if);
    branches.push_back(parse_branch(parser, condition, !taken_with_one_cpu && with_one_cpu != 0));
    taken_with_one_cpu |= with_one_cpu == 1;
    parser.emit(&Evaluation::end_branch);
  } while (parser.at("elseif"));
  const bool has_else = parser.accept("else");
  const bool split_elseif = has_else && parser.at("if") && !parser.peek().starts_line;
  branches.push_back(has_else ? parse_branch(parser, "else", !taken_with_one_cpu) : Block());
  if (parser.at(Token::Kind::kEnd)) {
    parser.fail(opening, fmt::format("this if has no endif{}",
                                     split_elseif ? "; did you mean elseif for else if?" : ""));
  }
  if (!parser.accept("endif")) parser.fail_here("expected endif: else comes last");
  for (std::size_t i = 1; i < branches.size(); ++i) parser.emit(&Evaluation::end_branch);
  join_branches(parser, branches);
}

bool at_end_of_block(const Parser& parser) {
  return parser.at(Token::Kind::kEnd) || is_among(parser.peek().key, "elseif else endif");
}

void parse_end_of_statement(Parser& parser) {
  if (parser.peek().starts_line || at_end_of_block(parser)) return;
  const std::string hint = did_you_mean(parser.peek().key, Names{"elseif", "else", "endif"});
  if (!hint.empty())
    parser.fail_here(fmt::format("expected \";\", found {}{}", excerpt(parser.peek().text), hint));
  parser.require(";");
}

void parse_block(Parser& parser) {
  while (!at_end_of_block(parser)) {
    if (parser.at("if")) {
      parse_if(parser);
    } else if (!parser.accept(";")) {
      parser.accept("include", Expect::kName) ? parse_include(parser) : parse_statement(parser);
      parse_end_of_statement(parser);
    }
  }
}

// A misspelt setting looks like a variable, and would otherwise be silently ignored.
void check_unused_variables(Compilation& state) {
  for (const auto& [key, variable] : state.variables) {
    if (variable.used) continue;
    Names actions = action_names();
    // Files that are older than this action may have an unused variable with a similar name.
    std::erase(actions, "useCores");
    const std::string hint = did_you_mean(key, setting_names(), did_you_mean(key, actions));
    const std::string cause = fmt::format("{} is not a setting, and is never used as a variable{}",
                                          excerpt(variable.name.text), hint);
    if (!hint.empty())
      throw RuleError(SourceDiagnostic(*variable.source, variable.name.span, cause));
    state.warn(*variable.source, variable.name.span, cause);
  }
}

}  // namespace

Bytes read_rule_file(const fs::path& path) {
  const Fd file = open_input(path);
  if (size_of(file, path.native()) > kMostBytes) {
    throw InputError(path, fmt::format("a rule file has at most {} KiB", kMostBytes >> 10));
  }
  return read_all(file, path.native());
}

Compiled compile(const fs::path& file, const std::vector<std::string>& apps,
                 const FileReader& reader, const std::vector<App>& known_apps) {
  const std::vector<App> own = transformed(apps, [](const std::string& name) { return App{name}; });
  Compilation state{{Program{own}, {}}, reader, own};
  std::ranges::copy(known_apps, std::back_inserter(state.known_apps));
  parse_file(state, file, reader(file));
  check_unused_variables(state);
  state.program.variables = state.variables.size();
  return {std::move(state.program), std::move(state.warnings)};
}

}  // namespace ebbwork::rules
