// Counts the primes in a range, and finds each gap between two that is wider than all before it.
#pragma once

#include <ebbwork/sdk/app.h>

namespace gaps {

using namespace ebbwork;
using Number = std::uint64_t;
using Numbers = std::span<const Number>;
using Flags = std::span<std::uint8_t>;

// A step sieves this many odd numbers.
constexpr std::size_t kSegment = 1 << 18;

const sdk::App& app();
std::vector<Number> odd_primes_to(Number limit);

// A kernel family. The planner checks its variants against the first, and picks the fastest.
struct Sieve {
  struct Kernel : planner::AnyKernel {
    // flags[i] becomes 1 if a p of `primes` divides first + 2 i, which is odd and at least p * p.
    virtual void run(Number first, Numbers primes, Flags flags) = 0;
  };
  static const planner::Variants<Sieve>& variants();
  static std::string describe() { return "sieve"; }
  static Sieve representative() { return {}; }
  static planner::CheckResults run_checks(Kernel& kernel);
  static planner::Benchmark benchmark(Kernel& kernel);
  auto operator<=>(const Sieve&) const = default;
};

// What was found in one stretch of numbers. This is a slice's output, and also the job's state.
struct Findings {
  Number count = 0, first = 0, last = 0;
  std::vector<Number> gaps, starts;
  static auto fields(auto& f) { return std::tie(f.count, f.first, f.last, f.gaps, f.starts); }

  void offer(Number start, Number gap);
  void append(const Findings& next);
};

// A job's data is the ends of its range, then the primes to sieve by.
Bytes search(Numbers data, const sdk::Slice& slice,
             const std::function<void(Number, Flags)>& sieve);

}  // namespace gaps
