#include <gtest/gtest.h>

#include "src/platform/system.h"
#include "tests/support/made_up.h"

namespace ebbwork::rules {
namespace {

using namespace std::string_view_literals;

std::string refusal_of(std::string_view text, const test::Texts& others = {}) {
  return test::error_of([&] { test::compile_text(text, others); });
}

std::string repeated(std::string_view text, std::size_t count) {
  std::string result;
  for (; count > 0; --count) result += text;
  return result;
}

TEST(RuleMistakes, each_gets_its_place_and_its_cause) {
  const std::initializer_list<std::array<std::string_view, 3>> cases = {
      {"\nsetThrottle(all, 140%)", "2:18", "the throttle is 140%, expected 0% to 100%"},
      {"t = 70 * 2; setThrottle(all, t)", "1:30", "the throttle is 140%"},
      {"setThrottle(all, 12,5)", "1:20", "12.5 has a point"},
      {"numthreads = 1,5", "1:15", "a number has no comma"},
      {"if freeMemory < 1,500MB then endif", "1:18", "a number has no comma"},
      {"if cpuLoad > 2,5 then endif", "1:15", "a number has no comma"},
      {"setThrottle(20%)", "1:13", "expected an app's name, or all"},
      {"setTrottle(all, 5)", "1:1", "did you mean setThrottle?"},
      {"setThrottle(multibem, 5)", "1:13", "did you mean multibeam?"},
      {"numthread = 1", "1:1", "did you mean numthreads?"},
      {"throttle = 20", "1:1", "did you mean setThrottle"},
      {"low = 1; numthreads = lwo", "1:23", "did you mean low?"},
      {"numthreads = -1", "1:14", "numthreads is -1, expected 0 or more"},
      {"numthreads = 1 / 0", "1:18", "divides by zero"},
      {"numthreads = 1 numthreads = 2", "1:16", "expected \";\""},
      {"numthreads = 50%", "1:14", "write granted / 2"},
      {"numthreads = granted // 2", "1:22", "starts a comment"},
      {"threads = 1", "1:1", "did you mean numthreads?"},
      {"excludeGPU = 0", "1:1", "did you mean excludeGPU?"},
      {"if true then elif", "1:14", "did you mean elseif?"},
      {"x = 1; if isRunning(x) then endif", "1:21", "for the program, write \"x\""},
      {"if isRunning(a or b) then endif", "1:14", "put commas between names"},
      {"granted = 99", "1:1", "the client decides"},
      {"priority = idel", "1:12", "did you mean idle?"},
      {"excludeGPU(1.5)", "1:12", "expected a number from `ebbwork devices`"},
      {"pause", "1:1", "expected \"(\""},
      {"x = 1; x = 1s", "1:12", "this is a duration"},
      {"if isRuning(x) then endif", "1:4", "did you mean isRunning?"},
      {"if isRunning(my game) then endif", "1:14", "quotes around one with a space"},
      {"if isRunning(g) then endif; g = 'x'", "1:29", "set it before that"},
      {"if cpuTemprature > 5 then endif", "1:4", "did you mean cpuTemperature?"},
      {"if idleTime > 5 then endif", "1:15", "expected a duration (such as 30s or 5min)"},
      {"if idleTime > 5x then endif", "1:15", "\"x\" is not a unit"},
      {"if time > 25:00 then endif", "1:11", "not a time of day"},
      {"if weekday < fri then endif", "1:12", "write during(mon-fri)"},
      {"if cpuLoad then endif", "1:4", "expected a condition"},
      {"if cpuLoad = 5 then endif", "1:12", "to compare, write =="},
      {"if 1 < cpuLoad < 5 then endif", "1:16", "join two comparisons with and"},
      {"if true && true then endif", "1:9", "write and"},
      {"if true\n pause()\nendif", "1:4", "expected \"then\" after this"},
      {"\tif true then\n", "1:2", "this if has no endif"},
      {"if true then else if true then endif", "1:1", "did you mean elseif"},
      {"if true then end if", "1:14", "did you mean endif?"},
      {"if true then pause() end", "1:22", "did you mean endif?"},
      {"if true then pause() elif false then endif", "1:22", "did you mean elseif?"},
      {"if cpuTemp > 5 then endif", "1:4", "did you mean cpuTemperature?"},
      {"if gpuTemp(0) > 5 then endif", "1:4", "did you mean gpuTemperature?"},
      {"if batteryLevel > 5 then endif", "1:4", "did you mean batteryCharge?"},
      {"pause(10min)", "1:7", "linger(CONDITION, 10min)"},
      {"pause(all, 10min)", "1:10", "linger(CONDITION, 10min)"},
      {"placement = efficiency", "1:13", "useCores(efficiency)"},
      {"useCores(eficiency)", "1:10", "did you mean efficiency"},
      {"pause(project(a b))", "1:15", "put quotes around"},
      {"x = during(feb 30)", "1:12", "no such date"},
      {"x = during(2027-02-29)", "1:12", "no such date"},
      {"x = during(2027-07-01 to aug 1)", "1:12", "both dates a year"},
      {"x = during(2027-07-02 to 2027-07-01)", "1:12", "ends before it starts"},
      {"x = date > 2027-07-01", "1:12", "write dates as in during"},
      {"if true then else else endif", "1:19", "else comes last"},
      {"endif", "1:1", "belongs to no if"},
      {"while true", "1:1", "is not an action"},
      {"system('ls')", "1:1", "is not an action"},
      {"é = “a\npause()", "1:5", "quote is not closed"},
      {"/* a", "1:1", "never closed"},
      {"version = 2", "1:11", "needs a newer ebbwork"},
      {"x = 'caf\xe9'", "1:5", "save the file as UTF-8"},
      {"p\0a\0u\0s\0e\0"sv, "1:2", "UTF-16 without a byte order mark"},
      {"{\\rtf1\\ansi", "1:1", "save the file as plain text"},
      {"include gamin", "1:9", "did you mean gaming?"},
      {"include 'gone.rules'", "1:9", "gone.rules: there is no such file"},
      {"include '../secret.rules'", "1:9", "only a file in the same folder"},
      {"include 'account.xml'", "1:9", "name a file that ends in .rules"},
      {"include test.rules", "1:9", "includes itself"},
  };
  for (const auto& [text, place, cause] : cases) {
    const std::string message = refusal_of(text);
    EXPECT_TRUE(message.starts_with(fmt::format("test.rules:{}: ", place))) << text << '\n'
                                                                            << message;
    EXPECT_NE(message.find(cause), std::string::npos) << text << '\n' << message;
  }
}

TEST(RuleMistakes, what_is_legal_but_unlikely_gets_a_warning) {
  for (const auto& [text, cause] : test::Texts{
           {"setThrottle(all, 0.5)", "did you mean 50%?"},
           {"numthreads = granted * 50%", "multiply by 0.5"},
           {"pause(astropulse)", "there is no app"},
           {"pause(project(nobody))", "has an app of a project"},
           {"if time > 22:00 and time < 6:00 then endif", "never true"},
           {"spare = 1", "never used"},
           {"place = 1", "never used"},
           {"if fanSpeed > 2.000rpm then endif", "a decimal point"},
           {"if isRunning('blender ') then endif", "part of this name"},
           {"lowerThrottle(all, keepBelow(75C, cpuTemperature))", "the reading comes first"},
           {"if during(mon-fri, 9:00-5:00) then endif", "did you mean 17:00?"},
           {"if during(12:30-1:30) then endif", "did you mean 13:30?"},
           {fmt::format("numthreads = cores - {}", online_cores()), "write max(1, cores - "},
           {"n = granted - 1; if onBattery then numthreads = n endif", "write max(1, n)"},
           {"include quiet; setThrottle(all, 40%)", "from quiet:"},
           {"include laptop; if onBattery then setThrottle(primes, 80) endif", "from laptop:"},
           {"include slow.rules; setThrottle(all, 100%)", "from slow.rules:1"},
           {"lowerThrottle(primes, 10); setThrottle(all, 20)", "write lowerThrottle"},
           {"if gpuLoad > 20% then excludeGPU(all) endif", "use otherGpuLoad"},
           {"if batteryCharge < 30 then low = true elseif batteryCharge > 70 then low = false "
            "endif; if low then pause() endif",
            "write latch(START, END)"},
           {"low = false; if batteryCharge < 30 then low = true elseif batteryCharge > 70 then low "
            "= false endif; if low then pause() endif",
            "write latch(START, END)"},
           {"if fanSpeed > 9 then n = 1 endif; if fanSpeed < 3 then n = 8 endif; numthreads = n; "
            "numthreads = n",
            "write latch(START, END)"}}) {
    const std::vector<SourceDiagnostic> warnings =
        test::compile_text(text, {{"slow.rules", "setThrottle(all, 30)"}}).warnings;
    ASSERT_EQ(warnings.size(), 1) << text;
    EXPECT_NE(warnings[0].cause.find(cause), std::string::npos) << warnings[0].cause;
  }
}

TEST(RuleMistakes, what_only_resembles_a_mistake_gets_no_warning) {
  for (const char* text : {
           "if during(22:00-6:00, 17:00-9:00, 8:00-0:00, 9:00-11:00) then endif",
           "if during(9:00-5am, 9:00-05:00) then endif",
           "numthreads = 0; numthreads = max(1, granted - 2); numthreads = granted / 2",
           "if granted > 2 and onBattery then numthreads = granted - 2 endif",
           "if granted < 3 then numthreads = 1 else numthreads = granted - 2 endif",
           "excludeGPU(0,1); numthreads = min(1,5) + 0.250 + 1.125 + 10.0",
           "include default; setThrottle(all, 50); setThrottle(all, 70)",
           "include office-hours; setThrottle(all, 20)",
           "include quiet; if idleTime > 1h then setThrottle(all, 100%) endif",
           "if onBattery then include quiet else setThrottle(all, 80) endif",
           "lowerThrottle(primes, 10); setThrottle(multibeam, 20)",
           "setGPUThrottle(0, keepBelow(gpuLoad, 50))",
           "if onBattery then n = 1 elseif cpuLoad > 9 then n = 2 else n = 3 endif; numthreads = n",
           "n = 8; if onBattery then n = 1 elseif cpuLoad > 9 then n = 2 endif; numthreads = n",
           "if onBattery then b = true elseif cpuLoad > 9 then b = true endif; if b then endif",
           "b = false; if onBattery then b = true else b = false endif; if b then endif",
       }) {
    EXPECT_EQ(headlines_of(test::compile_text(text).warnings), std::vector<std::string>()) << text;
  }
}

TEST(RuleMistakes, the_caret_stands_under_the_place_whatever_is_before_it) {
  const auto picture = [](const std::string& text) {
    return test::compile_text(text).warnings.at(0).picture;
  };
  EXPECT_EQ(picture("#\n\t/* é\x1b */ x = 1\n"), "     /* é? */ x = 1\n              ^\n");
  const std::string long_line =
      picture(repeated("pause();", 99) + "x = 1;" + repeated("pause();", 99));
  EXPECT_LT(long_line.size(), 210);
  EXPECT_EQ(long_line.find('x'), long_line.find('^') - long_line.find('\n') - 1);
}

TEST(RuleMistakes, depth_and_size_have_limits) {
  for (const char* opening : {"(", "not ", "-", "min("}) {
    EXPECT_NE(refusal_of("x = " + repeated(opening, 50000)).find("more than 64 deep"),
              std::string::npos);
  }
  EXPECT_NE(refusal_of(repeated("if true then ", 9999)).find("more than 64 deep"),
            std::string::npos);
  EXPECT_NE(refusal_of(repeated("x = 'a';", 1001)).find("more than 1000 programs"),
            std::string::npos);
  EXPECT_NE(refusal_of(repeated("pause();", 2001)).find("more than 2000"), std::string::npos);

  test::Texts chain = {{"9.rules", ""}, {"big.rules", std::string(kMostBytes / 2, ' ')}};
  for (int i = 1; i < 9; ++i)
    chain[fmt::format("{}.rules", i)] = fmt::format("include {}.rules", i + 1);
  EXPECT_NO_THROW(test::compile_text("include 2.rules", chain));
  EXPECT_NO_THROW(test::compile_text(repeated("include 9.rules;", 32), chain));
  for (const std::string& text : {repeated("include 1.rules;", 1), repeated("include 9.rules;", 33),
                                  repeated("include big.rules;", 2)}) {
    EXPECT_NE(refusal_of(text, chain).find("8 deep, 32 files and 256 KiB"), std::string::npos);
  }
}

TEST(RuleMistakes, brackets_and_branches_nest_exactly_as_deep_as_the_manual_says) {
  for (const auto& [opening, closing] : test::Texts{{"(", ")"}, {"min(1, ", ")"}}) {
    const auto nested = [&, &opening = opening, &closing = closing](std::size_t depth) {
      return "numthreads = " + repeated(opening, depth) + "1" + repeated(closing, depth);
    };
    EXPECT_NO_THROW(test::compile_text(nested(64)));
    EXPECT_NE(refusal_of(nested(65)).find("more than 64 deep"), std::string::npos);
  }
  EXPECT_NO_THROW(test::compile_text(repeated("if true then ", 64) + repeated("endif ", 64)));
}

TEST(RuleMistakes, length_alone_is_no_depth) {
  EXPECT_EQ(test::Trial("numthreads = 0" + repeated("+1", 100000)).limits().threads.value, 100000);
  const std::string chain = "if false then " + repeated("elseif false then ", 9999);
  EXPECT_EQ(test::Trial(chain + "else setThrottle(all, 7) endif").throttle(), 7);
}

}  // namespace
}  // namespace ebbwork::rules
