// A kernel family for tests, which doubles numbers. Its variants go wrong in every way.
#pragma once

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <system_error>

#include "src/planner/variant.h"
#include "src/platform/clock.h"
#include "src/platform/memory.h"

namespace ebbwork::planner {

inline constexpr device::SimdTarget kWide{1};
inline constexpr device::SimdTarget kNarrow{2};

enum class Vice : std::uint8_t {
  kNone,
  kWrong,
  kWrongTail,
  kOverrun,
  kNan,
  kIllegal,
  kTerminated,
  kHang,
  kSpin,
  kScribble,
  kWrongLater,
  kCrashWhenTimed
};

struct DoublingProblem {
  struct Kernel {
    virtual ~Kernel() = default;
    virtual void run(std::span<float> in, std::span<float> out) = 0;
  };

  std::size_t size = 0;

  // Tests fill it.
  static inline Variants<DoublingProblem> registered;
  static const Variants<DoublingProblem>& variants() { return registered; }

  [[nodiscard]] std::string describe() const { return "doubling size=" + std::to_string(size); }
  [[nodiscard]] DoublingProblem representative() const { return *this; }

  [[nodiscard]] CheckResults run_checks(Kernel& kernel) const {
    Guarded in(noise(size));
    Guarded out(size);
    kernel.run(in.span(), out.span());
    in.verify_unchanged(noise(size));
    return {{"noise", out.output()}};
  }

  [[nodiscard]] Benchmark benchmark(Kernel& kernel) const {
    return [&kernel, in = Workspace(size), out = Workspace(size)] {
      kernel.run(in.span(), out.span());
    };
  }

  auto operator<=>(const DoublingProblem&) const = default;
};

// It does its work `Passes` times over, and claims to cost 1 / `Boast`. It takes sizes that are
// multiples of that.
template <int Passes, std::size_t Boast = 1, Vice Diagnostic = Vice::kNone>
class Doubler : public DoublingProblem::Kernel {
public:
  static constexpr int kRevision = 1;

  static std::optional<double> estimate(const DoublingProblem& problem) {
    if (problem.size % Boast != 0) return std::nullopt;
    return 1.0 / Boast;
  }

  explicit Doubler(const DoublingProblem& /*problem*/) {}

  void run(std::span<float> in, std::span<float> out) override {
    for (int pass = 0; pass < Passes; ++pass) {
      for (std::size_t i = 0; i < in.size(); ++i)
        out[i] = Diagnostic == Vice::kWrong ? in[i] : 2 * in[i];
    }
    if (Diagnostic == Vice::kWrongTail || (Diagnostic == Vice::kWrongLater && used_))
      out.back() *= 1.001F;
    if (Diagnostic == Vice::kOverrun) *std::to_address(out.end()) = 0;
    if (Diagnostic == Vice::kNan) out[1] = std::nanf("");
    if (Diagnostic == Vice::kIllegal) (void)std::raise(SIGILL);
    if (Diagnostic == Vice::kTerminated) (void)std::raise(SIGTERM);
    if (Diagnostic == Vice::kHang) pause();
    while (Diagnostic == Vice::kSpin) thread_cpu_time();
    if (Diagnostic == Vice::kScribble) in[0] = 1;
    if (Diagnostic == Vice::kCrashWhenTimed && in[0] == 0) std::abort();
    used_ = true;
  }

private:
  bool used_ = false;
};

template <class Kernel>
void register_doubler(const char* name, device::SimdTarget target = device::SimdTarget::kNone) {
  DoublingProblem::registered.push_back(variant_of<DoublingProblem, Kernel>(name, target));
}

// Leaves the reference alone in the family.
inline void reset_doublers() {
  DoublingProblem::registered.clear();
  register_doubler<Doubler<400>>("reference");
}

// Each throws what a lack of memory, descriptors or processes leads to.
inline std::vector<void (*)()> shortages() {
  return {[] { throw OutOfMemory("there is not enough memory"); }, [] { throw std::bad_alloc(); },
          [] { throw std::system_error(EAGAIN, std::generic_category()); },
          [] {
            errno = EMFILE;
            throw_errno("cannot open a file");
          },
          [] {
            errno = EAGAIN;
            throw_errno("cannot start a process");
          }};
}

// Leaves the reference and a sound variant, which calls `fail` as it is built.
inline void register_only_starved_doubler(void (*fail)()) {
  static void (*on_build)() = nullptr;
  struct Starved : Doubler<1, 8> {
    explicit Starved(const DoublingProblem& problem) : Doubler(problem) { on_build(); }
  };
  on_build = fail;
  reset_doublers();
  register_doubler<Starved>("starved");
}

}  // namespace ebbwork::planner
