#include "bindings/c/operators/parser.h"

#include <algorithm>
#include <charconv>
#include <map>
#include <utility>

#include "bindings/c/errors.h"
#include "src/base/lists.h"
#include "src/base/text.h"

namespace ebbwork::bindings {
namespace {

constexpr std::size_t kLongestText = 65536;
constexpr int kDeepestNesting = 256;

// C's signs, from the one that binds least to the one that binds most.
constexpr auto kLevels = std::to_array<std::string_view>(
    {"||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"});

// Each function that reads a part of the text returns the index of that part's step.
class ExpressionParser {
public:
  ExpressionParser(std::string_view text, Element element)
      : text_(text), primitives_(primitives_for(element)) {
    steps_.assign(2, {is_floating(element) ? Type::kReal : Type::kInteger});
    advance();
  }

  Expression parse(Type wanted) && {
    const std::size_t result = converted(choice(), wanted);
    if (!token_.empty()) fail(fmt::format("{} is out of place", excerpt(token_)));
    return {std::move(steps_), result};
  }

private:
  std::size_t choice() {
    if (++depth_ > kDeepestNesting) fail("it is nested too deeply");
    std::size_t result = binary(0);
    if (accept("?")) {
      const std::size_t if_so = choice();
      expect(":");
      result = apply("?", {if_so, choice(), result});
    }
    --depth_;
    return result;
  }

  std::size_t binary(std::size_t level) {
    if (level == kLevels.size()) return unary();
    std::size_t left = binary(level + 1);
    while (!token_.empty() && is_among(token_, kLevels.at(level))) {
      const std::string_view sign = advance();
      left = apply(sign, {left, binary(level + 1)});
    }
    return left;
  }

  std::size_t unary() {
    std::vector<std::string_view> signs;
    while (token_ == "-" || token_ == "!" || token_ == "~") signs.push_back(advance());
    std::size_t result = primary();
    for (const std::string_view sign : std::views::reverse(signs)) result = apply(sign, {result});
    return result;
  }

  std::size_t primary() {
    if (accept("a")) return 0;
    if (accept("b")) return 1;
    if (accept("(")) {
      const std::size_t inner = choice();
      expect(")");
      return inner;
    }
    if (token_.empty()) fail("a value is missing at the end");
    if (is_digit(token_.front())) return number();
    if (!is_letter(token_.front()) || !contains(primitives_, token_, &Primitive::name))
      fail(fmt::format("{} is not a, b, a number or a function", excerpt(token_)));
    const std::string_view name = advance();
    expect("(");
    std::vector operands = {choice()};
    while (accept(",")) operands.push_back(choice());
    expect(")");
    return apply(name, operands);
  }

  std::size_t number() {
    Step step;
    if (is_whole_number(token_)) {
      if (std::from_chars(token_.begin(), token_.end(), step.constant).ec != std::errc())
        fail(fmt::format("{} does not fit into 64 bits", excerpt(token_)));
    } else if (const std::optional<double> real = parse_number(token_)) {
      step = {.type = Type::kReal, .constant = to_value(*real)};
    } else {
      fail(fmt::format("{} is not a finite number", excerpt(token_)));
    }
    advance();
    return add(step);
  }

  std::size_t apply(std::string_view name, const std::vector<std::size_t>& operands) {
    const auto is_real = [&](std::size_t i) {
      return i < operands.size() && steps_[operands[i]].type == Type::kReal;
    };
    if (operands.size() == 3 && is_real(2)) fail("a condition must be a comparison or an integer");
    const Primitive& primitive = primitive_for(name, operands.size(), is_real(0) || is_real(1));
    Step step{primitive.gives, &primitive};
    for (std::size_t i = 0; i < operands.size(); ++i)
      step.operands.at(i) = i < 2 ? converted(operands[i], primitive.takes) : operands[i];
    return add(step);
  }

  const Primitive& primitive_for(std::string_view name, std::size_t operands, bool has_real) {
    std::string cause = fmt::format("{} does not take {} value(s)", name, operands);
    for (const Primitive& primitive : primitives_) {
      if (primitive.name != name || primitive.operands != operands) continue;
      if (primitive.takes == Type::kReal || !has_real) return primitive;
      cause = fmt::format("{} takes only integers", name);
    }
    fail(cause);
  }

  std::size_t converted(std::size_t step, Type wanted) {
    return wanted == Type::kReal && steps_[step].type != wanted ? apply("real", {step}) : step;
  }

  // A part that occurs twice is computed once.
  std::size_t add(const Step& step) {
    const auto [entry, is_new] = indices_.try_emplace(step, steps_.size());
    if (is_new) steps_.push_back(step);
    return entry->second;
  }

  bool accept(std::string_view token) { return token_ == token && !advance().empty(); }

  void expect(std::string_view token) {
    if (!accept(token)) fail(fmt::format("\"{}\" is missing", token));
  }

  // Moves on to the next token, and returns the one that it leaves.
  std::string_view advance() {
    start_ = std::min(text_.find_first_not_of(" \t\r\n", start_ + token_.size()), text_.size());
    const std::string_view rest = text_.substr(start_);
    return std::exchange(token_, rest.substr(0, token_length(rest)));
  }

  static std::size_t token_length(std::string_view rest) {
    std::size_t length = 0;
    for (; length < rest.size(); ++length) {
      const char c = rest[length];
      const bool is_sign_of_exponent = (c == '+' || c == '-') && is_digit(rest.front()) &&
                                       (rest[length - 1] == 'e' || rest[length - 1] == 'E');
      if (!is_letter(c) && !is_digit(c) && c != '.' && c != '_' && !is_sign_of_exponent) break;
    }
    if (length > 0 || rest.empty()) return length;
    return is_among(rest.substr(0, 2), "|| && == != <= >= << >>") ? 2 : 1;
  }

  [[noreturn]] void fail(std::string_view cause) const {
    refuse("the operator {}, at character {}: {}", excerpt(text_), start_ + 1, cause);
  }

  std::string_view text_;
  std::span<const Primitive> primitives_;
  std::size_t start_ = 0;  // of the token
  std::string_view token_;
  int depth_ = 0;
  std::vector<Step> steps_;
  std::map<Step, std::size_t> indices_;
};

}  // namespace

Expression parse_operator(std::string_view text, Element element, Type wanted) {
  if (text.size() > kLongestText)
    refuse("an operator may have {} characters, not {}", kLongestText, text.size());
  return ExpressionParser(text, element).parse(wanted);
}

}  // namespace ebbwork::bindings
