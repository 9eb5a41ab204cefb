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

enum class Defect : std::uint8_t {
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

// It does its work `Passes` times over, and claims to cost 1 / `Claim`. It takes sizes that are
// multiples of that.
template <int Passes, std::size_t Claim = 1, Defect Kind = Defect::kNone>
class Doubler : public DoublingProblem::Kernel {
public:
  static constexpr int kRevision = 1;

  static std::optional<double> estimate(const DoublingProblem& problem) {
    if (problem.size % Claim != 0) return std::nullopt;
    return 1.0 / Claim;
  }

  explicit Doubler(const DoublingProblem& /*problem*/) {}

  void run(std::span<float> in, std::span<float> out) override {
    for (int pass = 0; pass < Passes; ++pass) {
      for (std::size_t i = 0; i < in.size(); ++i)
        out[i] = Kind == Defect::kWrong ? in[i] : 2 * in[i];
    }
    if (Kind == Defect::kWrongTail || (Kind == Defect::kWrongLater && used_)) out.back() *= 1.001F;
    if (Kind == Defect::kOverrun) *std::to_address(out.end()) = 0;
    if (Kind == Defect::kNan) out[1] = std::nanf("");
    if (Kind == Defect::kIllegal) (void)std::raise(SIGILL);
    if (Kind == Defect::kTerminated) (void)std::raise(SIGTERM);
    if (Kind == Defect::kHang) pause();
    while (Kind == Defect::kSpin) thread_cpu_time();
    if (Kind == Defect::kScribble) in[0] = 1;
    if (Kind == Defect::kCrashWhenTimed && in[0] == 0) std::abort();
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

// Makes the family of the reference and the variants that are named, with a space between them.
// They are listed in doubling.cpp, and "a=b" is the variant b under the name a. Unlike the
// functions above, this also reaches the tuning processes that are started afterwards.
void use_doublers(const std::string& names);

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
