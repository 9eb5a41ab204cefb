#include <gtest/gtest.h>

#include "rules/profiles.h"
#include "tests/support/made_up.h"

namespace ebbwork::rules {
namespace {

using test::Trial;

constexpr std::string_view kExample = R"(low_percent = 20;  high_percent = 100;
if isRunning(XYZ) then
    setThrottle(multibeam, low_percent);
    excludeGPU(0);
    numthreads = 1;
else
    setThrottle(multibeam, high_percent);
    includeGPU(0);
    numthreads = 8;
endif
)";

void expect_example(std::string_view text) {
  Trial trial(text);
  const Limits busy = trial.limits("running=XYZ");
  EXPECT_EQ(busy.of_app("multibeam").throttle_percent.value, 20);
  EXPECT_EQ(busy.of_app("primes").throttle_percent.value, 100);
  EXPECT_TRUE(busy.of_gpu(0).excluded.value);
  EXPECT_FALSE(busy.of_gpu(1).excluded.value);
  EXPECT_EQ(busy.threads.value, 1);
  const Limits free = trial.limits();
  EXPECT_EQ(free.of_app("multibeam").throttle_percent.value, 100);
  EXPECT_FALSE(free.of_gpu(0).excluded.value);
  EXPECT_EQ(free.threads.value, 8);
}

std::string with_every(std::string_view text, std::string_view from, std::string_view to) {
  std::string result(text);
  for (auto at = result.find(from); at != std::string::npos;
       at = result.find(from, at + to.size())) {
    result.replace(at, from.size(), to);
  }
  return result;
}

std::string as_utf16(std::string_view ascii, bool big_endian) {
  std::string text = big_endian ? "\xfe\xff" : "\xff\xfe";
  for (const char c : ascii) text += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return text;
}

// 1, 0, or -1 for unknown.
int truth_of(const std::string& condition, std::string_view assumptions = "") {
  const double throttle =
      Trial(fmt::format("if {0} then setThrottle(all, 11) elseif not ({0}) then "
                        "setThrottle(all, 10) else setThrottle(all, 9) endif",
                        condition))
          .throttle(assumptions);
  return static_cast<int>(throttle) - 10;
}

TEST(Rules, a_latch_lasts_from_one_condition_until_another) {
  Trial trial("if latch(batteryCharge < 30, batteryCharge > 70) then setThrottle(all, 0) endif");
  for (const auto& [charge, throttle] :
       std::vector<std::pair<std::string, double>>{{"unknown", 100},
                                                   {"50", 100},
                                                   {"25", 0},
                                                   {"35", 0},
                                                   {"unknown", 0},
                                                   {"70", 0},
                                                   {"71", 100},
                                                   {"35", 100}}) {
    EXPECT_EQ(trial.throttle("batteryCharge=" + charge), throttle) << charge;
  }
  EXPECT_EQ(truth_of("latch(true, true)"), 1);
}

TEST(Rules, dates_include_both_ends_and_hours_belong_to_the_day_on_which_they_start) {
  const auto on = [](const std::string& days, const std::string& date,
                     const std::string& time = "12:00") {
    return truth_of("during(" + days + ")", "weekday=fri date=" + date + " time=" + time);
  };
  for (const char* const date : {"2026-12-24", "2027-01-01", "2027-01-06"})
    EXPECT_EQ(on("Dec 24 - January 6", date), 1);
  for (const char* const date : {"2026-12-23", "2027-01-07"})
    EXPECT_EQ(on("dec 24-jan 6", date), 0);
  EXPECT_EQ(on("jun-aug", "2027-08-31"), 1);
  EXPECT_EQ(on("may 1, jun-aug", "2027-05-02"), 0);
  EXPECT_EQ(on("feb 29", "2028-02-29"), 1);
  EXPECT_EQ(on("2027-07-01 to 2027-07-14", "2027-07-14"), 1);
  EXPECT_EQ(on("2027-07-01 - 2027-07-14", "2028-07-02"), 0);
  EXPECT_EQ(on("jul, fri", "2027-07-02"), 1);
  EXPECT_EQ(on("sat, jul", "2027-07-02"), 0);
  EXPECT_EQ(on("dec 31, 22:00-6:00", "2027-01-01", "5:00"), 1);
  EXPECT_EQ(on("dec 31, 22:00-6:00", "2026-12-31", "5:00"), 0);
  EXPECT_EQ(on("jul", "unknown"), -1);
}

TEST(Rules, the_names_of_new_functions_and_of_months_can_still_be_variables) {
  EXPECT_EQ(
      Trial(
          "latch = 5; date = 6; project = \"multi*\"; may = 9:00; useCores = 1; cores = useCores\n"
          "if during(may-10:00) then setThrottle(project, latch + date + cores) endif")
          .throttle("weekday=mon time=9:30"),
      12);
}

TEST(Rules, a_file_means_the_same_however_it_is_laid_out_or_saved) {
  const std::string crlf = with_every(kExample, "\n", "\r\n");
  for (const std::string& text :
       {std::string(kExample), with_every(kExample, "\n", " "), with_every(kExample, ";\n", "\n"),
        crlf, with_every(kExample, "\n", "\r"), "\xef\xbb\xbf" + crlf, as_utf16(crlf, false),
        as_utf16(crlf, true), with_every(kExample, " ", "\t"), with_every(kExample, " ", "\u00a0"),
        with_every(kExample, "\n", " # caf\xe9 \"\n\n// more\n/* and\nmore */"),
        with_every(kExample, "endif\n", "ENDIF"), with_every(kExample, "isRunning", "ISRUNNING"),
        with_every(kExample, "XYZ", "“xyz”"), with_every(kExample, "XYZ", "‘X*’"),
        with_every(kExample, "= 20", "= 20 %"), with_every(kExample, "(multibeam", "('Multi*'")}) {
    SCOPED_TRACE(text);
    expect_example(text);
  }
}

TEST(Rules, each_limit_names_its_line_and_its_condition) {
  Trial trial(kExample);
  EXPECT_EQ(trial.limits("running=xyz").threads.origin.value_or(Origin()).describe(),
            "test.rules:5: numthreads = 1 (if isRunning(XYZ))");
  EXPECT_EQ(trial.limits().threads.origin.value_or(Origin()).describe(),
            "test.rules:9: numthreads = 8 (else)");
}

TEST(Rules, no_limit_outlives_its_rule) {
  Trial trial(
      "if onBattery then x = 5; pause(); excludeGPU(all); priority = low endif numthreads = x");
  EXPECT_EQ(trial.limits("onBattery=true").threads.value, 5);
  EXPECT_EQ(trial.limits("onBattery=false"), Trial("").limits());
}

TEST(Rules, arithmetic_and_logic_bind_as_usual) {
  for (const char* condition :
       {"1 + 2 * 3 == 7", "(1 + 2) * 3 == 9", "8 - 2 - 1 == 5", "8 / 2 / 2 == 2", "-2 * -2 == 4",
        "true or true and false", "not false and true", "not 1 > 2", "1 <= 1 and 1 >= 1 and 1 != 2",
        "min(3, 1, 2) == 1 and max(3, 1, 2) == 3", "20% == 20", ".5 == 0.5",
        "1h 30min == 90\u00a0minutes", "2 * 30s == 1m", "1min / 20s == 3", "1GiB > 1GB",
        "80 °C == 80", "9:30pm == 21:30", "12am == 0:00"}) {
    EXPECT_EQ(truth_of(condition), 1) << condition;
  }
  EXPECT_EQ(Trial("numthreads = granted - 1").limits("granted=6").threads.value, 5);
  EXPECT_EQ(Trial("numthreads = min(numthreads, 4)").limits("granted=3").threads.value, 3);
}

TEST(Rules, an_unknown_sensor_is_never_zero) {
  for (const char* condition :
       {"onBattery", "not onBattery", "cpuTemperature < 50", "fanSpeed == 0", "fanSpeed * 0 == 0",
        "onBattery and true", "onBattery or false", "min(fanSpeed, 1) == 1", "gpuLoad(3) < 1",
        "1 / (granted - 2) > 0"}) {
    EXPECT_EQ(truth_of(condition, "granted=2"), -1) << condition;
  }
  EXPECT_EQ(truth_of("onBattery or true"), 1);
  EXPECT_EQ(truth_of("onBattery and false"), 0);
  EXPECT_EQ(Trial("setThrottle(all, 40); setThrottle(all, batteryCharge)").throttle(), 40);
}

TEST(Rules, sensors_in_branches_not_taken_are_read_too) {
  const RuleResult result =
      Trial("if false then if gpuLoad(1) > cpuLoad then pause() endif endif").result("cpuLoad=12");
  ASSERT_EQ(result.readings.size(), 2);
  EXPECT_EQ(result.readings[0].origin.text, "gpuLoad(1)");
  EXPECT_EQ(result.readings[0].value, std::nullopt);
  EXPECT_EQ(result.readings[1].value, "12");
}

TEST(Rules, only_the_first_branch_that_holds_has_any_effect) {
  Trial trial(R"(t = 90
    if cpuLoad > 50 then
      t = 10
      if onBattery then t = t - 5 else t = t + 5 endif
    elseif cpuLoad > 20 then t = t / 2
    elseif cpuLoad > 10 then t = 70
    endif
    setThrottle(all, t))");
  EXPECT_EQ(trial.throttle("cpuLoad=60 onBattery=true"), 5);
  EXPECT_EQ(trial.throttle("cpuLoad=60"), 15);
  EXPECT_EQ(trial.throttle("cpuLoad=30 onBattery=true"), 45);
  EXPECT_EQ(trial.throttle("cpuLoad=15"), 70);
  EXPECT_EQ(trial.throttle("cpuLoad=5"), 90);
}

TEST(Rules, a_bare_word_is_a_program_unless_it_is_a_variable) {
  for (const std::string name : {"gnome-shell", "7z", "g++", "Game.exe", "time", "all"}) {
    EXPECT_EQ(truth_of("isRunning(other, " + name + ")", "running=" + name), 1) << name;
  }
  Trial trial("game = 'doom'; if isRunning(game) then setThrottle(all, 5) endif");
  EXPECT_EQ(trial.throttle("running=doom"), 5);
  EXPECT_EQ(trial.throttle("running=game"), 100);
}

TEST(Rules, a_variable_hides_a_sensor_but_not_its_call) {
  EXPECT_EQ(Trial("cpuLoad = 7; setThrottle(all, cpuLoad + cpuLoad())").throttle("cpuLoad=30"), 37);
}

TEST(Rules, hours_across_midnight_belong_to_the_day_that_they_start) {
  const std::string night = "during(fri-sun, 22:00-6:00)";
  EXPECT_EQ(truth_of(night, "weekday=fri time=5:00"), 0);
  EXPECT_EQ(truth_of(night, "weekday=fri time=21:59"), 0);
  EXPECT_EQ(truth_of(night, "weekday=fri time=22:00"), 1);
  EXPECT_EQ(truth_of(night, "weekday=mon time=5:59"), 1);
  EXPECT_EQ(truth_of(night, "weekday=mon time=6:00"), 0);
  EXPECT_EQ(truth_of(night, "weekday=mon time=23:00"), 0);
  EXPECT_EQ(truth_of("during(sat to mon) and weekday == Sunday", "weekday=sun time=23:59"), 1);
  EXPECT_EQ(truth_of("during(9am–12pm, 13:00-17:00)", "weekday=tue time=12:30"), 0);
  EXPECT_EQ(truth_of("during(9am–12pm, 13:00-17:00)", "weekday=tue time=13:30"), 1);
}

TEST(Rules, all_replaces_what_was_set_for_one_and_the_other_way_round) {
  const Limits limits =
      Trial(R"(setThrottle(primes, 10); setThrottle(all, 60); lowerThrottle(all, 80)
    lowerThrottle(primes, 30); includeGPU(1); excludeGPU(all); includeGPU(2, 3)
    setGPUThrottle(all, 50); setGPUThrottle(3, 25); pause(primes); placement = Pooled)")
          .limits();
  EXPECT_EQ(limits.of_app("multibeam").throttle_percent.value, 60);
  EXPECT_EQ(limits.of_app("primes").throttle_percent.value, 30);
  for (int gpu = 0; gpu < 5; ++gpu) {
    EXPECT_EQ(limits.of_gpu(gpu).excluded.value, gpu != 2 && gpu != 3);
    EXPECT_EQ(limits.of_gpu(gpu).throttle_percent.value, gpu == 3 ? 25 : 50);
  }
  EXPECT_EQ(limits.stopper_of("multibeam"), nullptr);
  EXPECT_NE(limits.stopper_of("primes"), nullptr);
  EXPECT_EQ(limits.placement.value, Placement::kPooled);
}

TEST(Rules, an_include_shares_variables_and_obeys_its_branch) {
  Trial trial("t = 30\nif onBattery then include \"My night.rules\" else include quiet endif",
              {{"My night.rules", "\nsetThrottle(all, t)"}});
  EXPECT_EQ(trial.throttle("onBattery=false"), 50);
  const Limit<double> throttle = trial.limits("onBattery=true").apps[0].throttle_percent;
  EXPECT_EQ(throttle.value, 30);
  EXPECT_EQ(throttle.origin.value_or(Origin()).describe(),
            "My night.rules:2: setThrottle(all, t) (if onBattery)");
}

TEST(Rules, held_waits_for_a_condition_to_last_without_a_break) {
  Trial trial("if held(cpuLoad > 50, 3s) then setThrottle(all, 10) endif");
  EXPECT_EQ(trial.throttle("cpuLoad=0", 0), 100);
  EXPECT_EQ(trial.throttle("cpuLoad=90", 2), 100);
  EXPECT_EQ(trial.throttle("cpuLoad=0", 2.5), 100);
  EXPECT_EQ(trial.throttle("cpuLoad=90", 5), 100);
  EXPECT_EQ(trial.throttle("cpuLoad=90", 5.5), 10);
  EXPECT_EQ(trial.throttle("cpuLoad=unknown", 6), 100);
}

TEST(Rules, linger_keeps_time_even_in_a_branch_that_is_not_taken) {
  Trial trial(
      "if onBattery then pause() elseif linger(isRunning(x), 10s) then setThrottle(all, 10) endif");
  EXPECT_EQ(trial.throttle("", 0), 100);
  EXPECT_EQ(trial.throttle("running=x onBattery=true", 1), 100);
  EXPECT_EQ(trial.throttle("", 10.9), 10);
  EXPECT_EQ(trial.throttle("", 11), 100);
}

TEST(Rules, keep_below_settles_smoothly_on_quick_and_slow_machines) {
  for (const double lag_s : {0.5, 10.0, 60.0}) {
    Trial trial("setThrottle(all, keepBelow(cpuTemperature, 70C))");
    double celsius = 40;
    double throttle = 100;
    for (int tick = 0; tick < 4 * 600; ++tick) {
      // Sensors give whole degrees, and jump about.
      const double reading = std::round(celsius) + (tick / 4 % 3 - 1) * 2;
      const double next = trial.throttle(fmt::format("cpuTemperature={}", reading), tick / 4.0);
      ASSERT_LT(std::abs(next - throttle), 3) << lag_s;
      throttle = next;
      celsius += (40 + 0.5 * throttle - celsius) * (1 - std::exp(-0.25 / lag_s));
      ASSERT_LT(std::abs(celsius - 70), tick > 4 * 240 ? 1.5 : 31) << lag_s;
    }
    EXPECT_NEAR(throttle, 60, 2);
  }
}

TEST(Profiles, have_no_warnings_and_can_be_combined) {
  std::string all;
  for (const Profile& profile : profiles()) {
    EXPECT_TRUE(test::compile_text(profile.text).warnings.empty()) << profile.name;
    all += fmt::format("include {}\n", profile.name);
  }
  EXPECT_EQ(profiles().size(), 6);
  EXPECT_EQ(Trial(all).throttle("cpuLoad=90 cores=4 granted=4 weekday=mon time=12:00"), 25);
}

TEST(Profiles, do_what_their_first_lines_say) {
  const auto limits = [](const char* profile, const char* assumptions) {
    return Trial(profile_named(profile).text).limits(assumptions);
  };
  EXPECT_EQ(limits("Full speed", "").priority.value, Priority::kNormal);
  EXPECT_TRUE(limits("gaming", "running=Z:\\steamapps\\common\\A\\a.exe").apps[0].paused.value);
  EXPECT_EQ(limits("gaming", "running=steam cpuLoad=5 cores=8"), Trial("").limits());
  EXPECT_TRUE(limits("laptop", "onBattery=true").apps[0].paused.value);
  EXPECT_EQ(limits("laptop", ""), Trial("").limits());
  EXPECT_EQ(limits("office_hours", "weekday=tue time=10:00 granted=8").threads.value, 2);
  EXPECT_EQ(limits("office_hours", "weekday=tue time=10:00 idleTime=1h"), Trial("").limits());
  EXPECT_EQ(limits("office_hours", "weekday=sat time=10:00"), Trial("").limits());
  EXPECT_EQ(limits("quiet", "weekday=sat time=3:00").apps[0].throttle_percent.value, 25);
}

}  // namespace
}  // namespace ebbwork::rules
