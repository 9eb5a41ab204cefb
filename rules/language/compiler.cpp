// The structure of a rule file: statements, branches, variables and includes.
#include "rules/language/compiler.h"

#include <algorithm>
#include <array>

#include "rules/language/actions.h"
#include "rules/profiles.h"
#include "src/base/text.h"
#include "src/platform/files.h"

namespace ebbwork::rules {
namespace {

// The files that go into one program.
struct Library {
  const FileReader& reader;
  fs::path folder;
  std::size_t bytes = 0;
  std::vector<std::string> open = {};  // the chain of includes that leads to the current file
};

class Statements {
public:
  // `condition` is that of the branch which includes the file.
  static void parse_file(Draft& draft, Library& library, std::string name, ByteView bytes,
                         const std::string& condition) {
    library.bytes += bytes.size();
    library.open.push_back(name);
    draft.sources.push_back({std::move(name), with_unix_line_ends(decode_text(bytes))});
    Statements statements(draft, library, draft.sources.back());
    statements.block(condition);
    if (const Token& stray = statements.lexer_.peek(); stray.kind != Token::Kind::kEnd) {
      statements.lexer_.fail(stray.span, fmt::format("this {} belongs to no if", stray.key));
    }
    library.open.pop_back();
  }

private:
  Statements(Draft& draft, Library& library, const Source& source)
      : draft_(draft), library_(library), lexer_(source) {}

  [[nodiscard]] bool at_end_of_block() const {
    return lexer_.peek().kind == Token::Kind::kEnd || lexer_.at("elseif") || lexer_.at("else") ||
           lexer_.at("endif");
  }

  void block(const std::string& condition) {
    while (!at_end_of_block()) {
      if (lexer_.accept(";")) continue;
      if (lexer_.at("if")) {
        branches();
        continue;
      }
      statement(condition);
      if (!lexer_.peek().starts_line && !at_end_of_block()) end_statement();
    }
  }

  void end_statement() {
    constexpr auto kEndings = std::to_array<std::string_view>({"elseif", "else", "endif"});
    const Token& next = lexer_.peek();
    if (const std::string hint = did_you_mean(next.key, kEndings); !hint.empty()) {
      lexer_.fail(next.span, fmt::format("expected \";\", found {}{}", excerpt(next.text), hint));
    }
    lexer_.require(";");
  }

  Flow::Block branch(const std::string& condition, bool runs_with_one_cpu) {
    draft_.flow.enter_branch(runs_with_one_cpu);
    block(condition);
    return draft_.flow.leave_branch();
  }

  // An elseif is an if inside an else.
  void branches() {
    const Nesting nesting(draft_, lexer_);
    const Span opening = lexer_.peek().span;
    std::vector<Flow::Block> blocks;
    bool taken_with_one_cpu = false;
    do {
      const Span start = lexer_.take().span;
      const double with_one_cpu = expressions_.parse(Type::kTruth).with_one_cpu;
      const std::string condition = lexer_.origin_of(lexer_.since(start)).text;
      lexer_.require("then");
      draft_.emit(Op::kIf);
      blocks.push_back(branch(condition, !taken_with_one_cpu && with_one_cpu != 0));
      taken_with_one_cpu |= with_one_cpu == 1;
      draft_.emit(Op::kElse);
    } while (lexer_.at("elseif"));
    const bool has_else = lexer_.accept("else");
    const bool split_elseif = has_else && lexer_.at("if") && !lexer_.peek().starts_line;
    blocks.push_back(has_else ? branch("else", !taken_with_one_cpu) : Flow::Block());
    if (lexer_.peek().kind == Token::Kind::kEnd) {
      lexer_.fail(opening, fmt::format("this if has no endif{}",
                                       split_elseif ? "; did you mean elseif for else if?" : ""));
    }
    if (!lexer_.accept("endif")) lexer_.fail(lexer_.peek().span, "expected endif: else comes last");
    for (std::size_t i = 1; i < blocks.size(); ++i) draft_.emit(Op::kEndIf);
    draft_.flow.join(blocks);
  }

  void statement(const std::string& condition) {
    if (lexer_.accept("include", Expect::kName)) {
      include(condition);
      return;
    }
    if (lexer_.peek().kind != Token::Kind::kWord || Expressions::is_keyword(lexer_.peek().key)) {
      lexer_.fail(lexer_.peek().span,
                  fmt::format("a statement cannot start with {}", excerpt(lexer_.peek().text)));
    }
    const Token name = lexer_.take();
    if (actions_.parse_setting(name, condition)) return;
    if (lexer_.accept("=")) {
      name.key == "version" ? version() : assign(name, condition);
    } else if (!actions_.parse_call(name, condition)) {
      std::vector<std::string_view> names = Actions::call_names();
      names.insert(names.end(), {"if", "elseif", "else", "endif", "include"});
      const bool call = lexer_.at("(");
      lexer_.fail(name.span, fmt::format("{} is not an action{}{}", excerpt(name.text),
                                         call ? "" : ", and no = follows it",
                                         hint_for_unknown(name.text, names)));
    }
  }

  void version() {
    if (lexer_.peek().kind != Token::Kind::kLiteral)
      lexer_.fail_expecting("the language's version");
    const Token number = lexer_.take();
    if (number.literal.type == Type::kNumber && number.literal.value == kLanguageVersion) return;
    lexer_.fail(number.span, fmt::format("this ebbwork reads rules of version {} only; a later one "
                                         "needs a newer ebbwork",
                                         kLanguageVersion));
  }

  void assign(const Token& name, const std::string& condition) {
    if (name.key == "granted") {
      lexer_.fail(name.span, "the client decides what is granted; did you mean numthreads?");
    }
    const auto earlier = draft_.variables.find(name.key);
    const Operand value = earlier != draft_.variables.end()
                              ? expressions_.parse(earlier->second.type)
                              : expressions_.parse();
    const auto [entry, is_new] =
        draft_.variables.try_emplace(name.key, Draft::Variable{.index = draft_.variables.size(),
                                                               .type = value.type,
                                                               .source = &lexer_.source(),
                                                               .name = name});
    if (is_new && value.type == Type::kName && draft_.bare_programs.contains(name.key)) {
      lexer_.fail(name.span, "isRunning above took this for a program's name; set it before that");
    }
    Draft::Variable& variable = entry->second;
    const bool differs = !is_new && (!value.constant || value.constant != variable.last_constant);
    // One branch has set it, and this one sets it back to what it is at every evaluation anyway.
    if (differs && value.type == Type::kTruth && value.constant && condition != "else" &&
        value.constant == draft_.flow.constant_in(variable.index)) {
      draft_.warn_of_latch(lexer_.source(), name);
    }
    variable.varies |= differs;
    variable.last_constant = value.constant;
    variable.constant = condition.empty() ? value.constant : std::nullopt;
    variable.with_one_cpu = condition.empty() ? value.with_one_cpu : kUnknown;
    draft_.flow.assign(variable.index, value.constant);
    draft_.emit(Op::kStore, variable.index);
  }

  // Only a rule file in the same folder can be named, so that rules cannot be used to read others.
  void include(const std::string& condition) {
    const bool bracketed = lexer_.accept("(", Expect::kName);
    if (lexer_.peek().kind != Token::Kind::kWord && lexer_.peek().kind != Token::Kind::kQuoted) {
      lexer_.fail_expecting("a profile's or a file's name");
    }
    const Token token = lexer_.take();
    if (token.text.find_first_of("/\\") != std::string_view::npos || lexer_.at("/")) {
      lexer_.fail(token.span, "only a file in the same folder can be included");
    }
    if (bracketed) lexer_.require(")");
    auto [name, bytes] = fetch(token);
    if (std::ranges::count(library_.open, name) > 0) {
      lexer_.fail(token.span, fmt::format("{} includes itself", excerpt(token.text)));
    }
    if (library_.open.size() > kDeepestInclude || draft_.sources.size() > kMostIncludes ||
        library_.bytes + bytes.size() > kMostBytes) {
      lexer_.fail(token.span,
                  fmt::format("too much is included: the limits are {} deep, {} files and {} KiB",
                              kDeepestInclude, kMostIncludes, kMostBytes >> 10));
    }
    parse_file(draft_, library_, std::move(name), bytes, condition);
  }

  [[nodiscard]] std::pair<std::string, Bytes> fetch(const Token& token) const {
    try {
      if (to_lower(token.text).ends_with(kRuleFileExtension)) {
        const fs::path path = library_.folder / token.text;
        return {path, library_.reader(path)};
      }
      const Profile& profile = profile_named(token.text);
      const ByteView bytes = bytes_of(profile.text);
      return {std::string(profile.name), {bytes.begin(), bytes.end()}};
    } catch (const InputError& error) {
      lexer_.fail(token.span, printable(error.what()));
    }
  }

  Draft& draft_;
  Library& library_;
  Lexer lexer_;
  Expressions expressions_{lexer_, draft_};
  Actions actions_{lexer_, draft_};
};

// A misspelt setting looks like a variable, and would otherwise be ignored in silence.
void check_unused_variables(Draft& draft) {
  const std::vector<std::string_view> settings = Actions::setting_names();
  const std::vector<std::string_view> calls = Actions::call_names();
  for (const auto& [key, variable] : draft.variables) {
    if (variable.used) continue;
    const std::string hint = did_you_mean(key, settings, did_you_mean(key, calls));
    const std::string cause = fmt::format("{} is not a setting, and is never used as a variable{}",
                                          excerpt(variable.name.text), hint);
    if (!hint.empty())
      throw RuleError(SourceDiagnostic(*variable.source, variable.name.span, cause));
    draft.warn(*variable.source, variable.name.span, cause);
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
                 const FileReader& reader) {
  Draft draft;
  draft.program.apps = apps;
  Library library{reader, file.parent_path()};
  Statements::parse_file(draft, library, file, reader(file), "");
  check_unused_variables(draft);
  draft.program.variables = draft.variables.size();
  return {std::move(draft.program), std::move(draft.warnings)};
}

}  // namespace ebbwork::rules
