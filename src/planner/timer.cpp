// Times kernels on the CPU.

#include <algorithm>
#include <future>
#include <latch>
#include <random>
#include <utility>

#include "src/planner/tuning_problem.h"

namespace ebbwork::planner {
namespace {

// One thread's kernel and data.
class Stopwatch {
public:
  explicit Stopwatch(Benchmark call) : call_(std::move(call)) {}

  // Another variant has just used the caches, and a core's clock rate depends on the instructions
  // in use. A long call needs no separate warm-up.
  void warm_up(Seconds length) {
    if (per_call_ < 4 * length) measure(length / 4);
  }

  // Reading the clock costs as much as a short call, so calls go in batches.
  Seconds measure(Seconds length) {
    const Seconds start = thread_cpu_time();
    double calls = 0;
    Seconds used{};
    do {
      const double batch =
          per_call_ > Seconds(0) ? std::clamp((length - used) / per_call_, 1.0, 1e6) : 1;
      for (auto left = static_cast<int>(batch); left > 0; --left, ++calls) call_();
      used = thread_cpu_time() - start;
      per_call_ = used / calls;
    } while (used + per_call_ / 2 < 0.9 * length);
    return per_call_;
  }

private:
  Benchmark call_;
  Seconds per_call_{};
};

// The stack's offset within a page decides which spilled registers collide with a kernel's data in
// the cache. That offset is random but fixed for a process, so each sample gets its own
// `stack_shift`.
Seconds time_together(std::span<Stopwatch> watches, Seconds length, std::size_t stack_shift) {
  std::latch ready(std::ssize(watches));
  const auto run = [&](Stopwatch& watch) {
    *static_cast<volatile char*>(__builtin_alloca(stack_shift + 1)) = 0;
    ready.arrive_and_wait();
    watch.warm_up(length);
    return watch.measure(length);
  };
  std::vector<std::future<Seconds>> others;
  others.reserve(watches.size());
  try {
    for (Stopwatch& watch : watches.subspan(1)) {
      others.push_back(std::async(std::launch::async, run, std::ref(watch)));
    }
  } catch (...) {
    ready.count_down(std::ssize(watches) - std::ssize(others));
    throw;
  }
  Seconds total = run(watches.front());
  for (std::future<Seconds>& other : others) total += other.get();
  return total / watches.size();
}

}  // namespace

Timer cpu_timer(std::function<Benchmark()> build) {
  return [build = std::move(build),
          watches = std::vector<Stopwatch>()](const Sample& sample) mutable {
    static thread_local std::minstd_rand random(std::random_device{}());
    // Each new kernel is built while the old one still holds its pages, so that it gets others.
    for (Stopwatch& watch : std::span(watches).first(sample.renew ? watches.size() : 0))
      watch = Stopwatch(build());
    while (std::ssize(watches) < sample.threads) watches.emplace_back(build());
    return time_together(std::span(watches).first(sample.threads), sample.length, random() % 4096);
  };
}

}  // namespace ebbwork::planner
