#include "tests/support/doubling.h"

#include <map>

#include "src/base/text.h"
#include "src/platform/system.h"

namespace ebbwork::planner {
namespace {

constexpr const char* kVariable = "EBBWORK_TEST_DOUBLERS";

// It meets that one of shortages() as it is built, or aborts if there are fewer.
template <std::size_t Shortage>
struct Starved : Doubler<1, 8> {
  explicit Starved(const DoublingProblem& problem) : Doubler(problem) {
    if (Shortage >= shortages().size()) std::abort();
    shortages().at(Shortage)();
  }
};

template <class Kernel>
std::pair<std::string, Variant<DoublingProblem>> named(const char* name) {
  return {name, variant_of<DoublingProblem, Kernel>(name)};
}

void register_doublers(std::string_view names) {
  using enum Defect;
  static const std::map<std::string, Variant<DoublingProblem>> all = {
      named<Doubler<20, 4>>("boastful"),
      named<Doubler<1, 2>>("modest"),
      named<Doubler<1, 1>>("meek"),
      named<Doubler<20, 2>>("slow"),
      named<Doubler<1, 3>>("thirds"),
      named<Doubler<1, 8, kWrong>>("wrong"),
      named<Doubler<1, 8, kWrongTail>>("tail"),
      named<Doubler<1, 8, kWrongLater>>("later"),
      named<Doubler<1, 8, kOverrun>>("overrun"),
      named<Doubler<1, 8, kScribble>>("scribble"),
      named<Doubler<1, 8, kNan>>("nan"),
      named<Doubler<1, 8, kIllegal>>("illegal"),
      named<Doubler<1, 8, kHang>>("hang"),
      named<Doubler<1, 8, kSpin>>("spin"),
      named<Doubler<1, 8, kCrashWhenTimed>>("late"),
      named<Doubler<1, 8, kTerminated>>("killed"),
      named<Starved<0>>("starved0"),
      named<Starved<1>>("starved1"),
      named<Starved<2>>("starved2"),
      named<Starved<3>>("starved3"),
      named<Starved<4>>("starved4"),
      named<Starved<5>>("aborts")};
  reset_doublers();
  for (const std::string_view word : split(names, " ")) {
    const std::vector<std::string_view> sides = split(word, "=");
    if (sides.empty()) continue;
    DoublingProblem::registered.emplace_back(all.at(std::string(sides.back()))).algorithm =
        sides.front();
  }
}

// A tuning process never comes to main().
[[maybe_unused]] const bool inherited = [] {
  register_doublers(environment_variable(kVariable).value_or(""));
  return true;
}();

}  // namespace

void use_doublers(const std::string& names) {
  set_environment_variable(kVariable, names);
  register_doublers(names);
}

}  // namespace ebbwork::planner
