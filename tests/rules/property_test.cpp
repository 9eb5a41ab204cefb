// Seeded random rule files, sound and damaged.

#include <gtest/gtest.h>

#include <random>

#include "dispatcher/scheduler.h"
#include "rules/profiles.h"
#include "tests/support/made_up.h"

namespace ebbwork::rules {
namespace {

class RuleWriter {
public:
  explicit RuleWriter(unsigned seed) : random_(seed) {}

  std::size_t below(std::size_t end) { return random_() % end; }

  std::string file() { return expand("a = $N; b = $C; $S; $S; $S", 5); }

  std::string damaged(std::string text) {
    for (std::size_t edits = 1 + below(3); edits > 0; --edits) {
      const std::size_t at = below(text.size() + 1);
      const std::string piece = text.substr(below(text.size() + 1), below(12));
      text.replace(at, below(4),
                   below(2) == 0 ? piece : std::string(1, static_cast<char>(below(256))));
    }
    return text;
  }

private:
  // $N is a number, $C a condition and $S a statement. At depth 0 only the first three choices of
  // each count, which hold no more of those.
  std::string expand(std::string_view pattern, int depth) {
    static const std::map<char, std::vector<std::string_view>> grammar = {
        {'N',
         {"granted", "cpuLoad", "numthreads", "fanSpeed", "(0.001 * cpuLoad)",
          "(granted * 999999999999)", "-$N", "($N + $N)", "($N - 3)", "($N * $N)", "($N / $N)",
          "(50 / $N)", "min($N, $N)", "max($N, 2)", "keepBelow($N, $N)", "gpuLoad($N)"}},
        {'C',
         {"onBattery", "isRunning(x)", "true", "during(fri-mon, 22:00-6:00)", "$N < $N", "$N >= $N",
          "not $C", "($C and $C)", "($C or $C)", "held($C, $N * 1s)", "linger($C, 2s)"}},
        {'S',
         {"numthreads = 4096", "includeGPU(all)", "setThrottle(all, 100)", "numthreads = $N",
          "a = $N", "numthreads = a * 1000", "setThrottle(all, $N)", "setThrottle(primes, $N)",
          "lowerThrottle(multibeam, a)", "setGPUThrottle($N, $N)", "setGPUThrottle(all, $N)",
          "excludeGPU($N)", "returnAfter = $N * 1h", "if b then pause(primes) endif",
          "include quiet", "if $C then $S; $S else $S endif",
          "if $C then $S elseif $C then $S endif"}}};
    std::string text;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] != '$') {
        text += pattern[i];
        continue;
      }
      const std::vector<std::string_view>& choices = grammar.at(pattern[++i]);
      text += expand(choices[below(depth > 0 ? choices.size() : 3)], depth - 1);
    }
    return text;
  }

  std::mt19937 random_;
};

void expect_within_pool(test::Trial& trial, RuleWriter& random, double time_s) {
  dispatcher::ResourcesByTask resources;
  for (dispatcher::TaskId id = 1 + random.below(6); id > 0; --id) {
    resources[id] = {.app = random.below(2) == 0 ? "multibeam" : "primes",
                     .cpus = static_cast<double>(random.below(12)) / 4,
                     .gpus = {{static_cast<int>(random.below(3)), 0.125}},
                     .holds_gpu = true,
                     .uses_gpus = true};
  }
  const double pool = dispatcher::pool_of(resources);
  const Limits limits = trial.limits(
      fmt::format("granted={} cpuLoad={} weekday=mon time={}:00 onBattery={} running={}", pool,
                  random.below(101), random.below(24), random.below(2) == 0,
                  random.below(2) == 0 ? "x" : "y"),
      time_s);
  const dispatcher::Allocation allocation = dispatcher::allocate(resources, limits);
  dispatcher::Scheduler scheduler;
  scheduler.update(allocation.of(dispatcher::kCpu));
  EXPECT_LE(scheduler.workers(), dispatcher::workers_for(pool));
  std::map<dispatcher::DeviceId, double> left = {{dispatcher::kCpu, pool}};
  for (const auto& [id, held] : resources) {
    EXPECT_TRUE(held.cpus == 0 || allocation.of(dispatcher::kCpu, id).cpus() <= held.cpus ||
                limits.placement.value == Placement::kPooled);
    left[held.gpus.begin()->first] += held.gpus.begin()->second;
  }
  for (const auto& [device, shares] : allocation.devices) {
    for (const auto& [id, share] : shares) {
      EXPECT_GE(share.cpus(), 0);
      left[device] -= share.cpus();
    }
    EXPECT_GE(left[device], -dispatcher::kRoundingCpus) << "device " << device;
  }
}

TEST(RuleProperties, no_rule_file_exceeds_the_pool) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    RuleWriter writer(seed);
    const std::string text = writer.file();
    SCOPED_TRACE(text);
    test::Trial trial(text);
    for (int second = 0; second < 4; ++second) expect_within_pool(trial, writer, second);
  }
}

TEST(RuleProperties, a_damaged_file_is_refused_with_a_place_or_is_as_safe_as_any) {
  int accepted = 0;
  int refused = 0;
  for (unsigned seed = 0; seed < 10000; ++seed) {
    RuleWriter writer(seed);
    const std::string text = writer.damaged(
        seed % 2 == 0 ? writer.file()
                      : std::string(profiles()[writer.below(profiles().size())].text));
    SCOPED_TRACE(text);
    try {
      test::Trial trial(text);
      expect_within_pool(trial, writer, 0);
      ++accepted;
    } catch (const RuleError& error) {
      EXPECT_TRUE(error.picture().ends_with("^\n"));
      ++refused;
    }
  }
  EXPECT_GT(accepted, 500);
  EXPECT_GT(refused, 5000);
}

}  // namespace
}  // namespace ebbwork::rules
