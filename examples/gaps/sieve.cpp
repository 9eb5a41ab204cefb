#include "gaps.h"

namespace gaps {
namespace {

struct EveryMultiple : planner::Reference<Sieve> {
  explicit EveryMultiple(Sieve /*problem*/) {}
  void run(Number first, Numbers primes, Flags flags) override {
    std::ranges::fill(flags, 0);
    for (const Number p : primes) {
      for (Number n = std::max(p, (first + p - 1) / p) * p; n < first + 2 * flags.size(); n += p) {
        if (n % 2 == 1) flags[(n - first) / 2] = 1;
      }
    }
  }
};

struct OddMultiples : Sieve::Kernel {
  static std::optional<double> estimate(const Sieve& /*problem*/) { return 0.5; }
  explicit OddMultiples(Sieve /*problem*/) {}
  void run(Number first, Numbers primes, Flags flags) override {
    std::ranges::fill(flags, 0);
    for (const Number p : primes) {
      const Number start = (std::max(p, (first + p - 1) / p) | 1) * p;
      for (Number i = (start - first) / 2; i < flags.size(); i += p) flags[i] = 1;
    }
  }
};

}  // namespace

std::vector<Number> odd_primes_to(Number limit) {
  std::vector<Number> primes;
  std::vector<bool> composite(limit + 1);
  for (Number p = 3; p <= limit; p += 2) {
    if (composite[p]) continue;
    primes.push_back(p);
    for (Number n = p * p; n <= limit; n += 2 * p) composite[n] = true;
  }
  return primes;
}

const planner::Variants<Sieve>& Sieve::variants() {
  static const planner::Variants<Sieve> list = {
      planner::variant_of<Sieve, EveryMultiple>("reference"),
      planner::variant_of<Sieve, OddMultiples>("odd")};
  return list;
}

planner::CheckResults Sieve::run_checks(Kernel& kernel) {
  planner::CheckResults results;
  for (const Number first : {Number{1}, Number{99'999'999'999'973}}) {
    planner::GuardedArray<std::uint8_t> flags(10'007);
    kernel.run(first, odd_primes_to(30'000), flags.span());
    const std::vector<std::uint8_t> found = flags.output();
    results.push_back({.input = std::to_string(first), .exact = {found.begin(), found.end()}});
  }
  return results;
}

planner::Benchmark Sieve::benchmark(Kernel& kernel) {
  return [&kernel, primes = odd_primes_to(30'000),
          flags = std::vector<std::uint8_t>(kSegment)]() mutable {
    kernel.run(900'000'001, primes, flags);
  };
}

}  // namespace gaps
