// How a family's variants are checked and timed.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "src/platform/memory.h"

namespace ebbwork::planner {

// What a kernel gave for one input. A variant's value may differ from the reference's by
// kTolerance times the sum of the reference's magnitude and `scale`. Those in `exact` may not.
struct CheckResult {
  std::string input;  // in a few words, for the reason of a rejection
  std::vector<float> values = {};
  float scale = 0;
  std::vector<std::uint64_t> exact = {};
};
using CheckResults = std::vector<CheckResult>;

// A twentieth of the margin that MultiBeam allows its kernels.
inline constexpr float kTolerance = 5e-5F;

// Throws Error, saying where they first differ.
void compare(const CheckResults& actual, const CheckResults& expected);

// One typical call of a kernel, on data of its own.
using Benchmark = std::function<void()>;

// An array that is deliberately misaligned and lies between guard values. A stray read gets a huge
// number, and a stray write changes a guard.
template <class T>
class GuardedArray {
public:
  explicit GuardedArray(std::size_t size) : storage_(size + 2 * kGuard, kPoison) {}
  explicit GuardedArray(std::span<const T> values) : GuardedArray(values.size()) {
    std::ranges::copy(values, span().begin());
  }

  [[nodiscard]] std::span<T> span() {
    return std::span(storage_).subspan(kGuard, storage_.size() - 2 * kGuard);
  }

  // These throw Error if a guard has been written to, or an input changed.
  std::vector<T> output() {
    verify_guards();
    return {span().begin(), span().end()};
  }
  void verify_guards() const {
    if (std::count(storage_.begin(), storage_.begin() + kGuard, kPoison) != kGuard) {
      throw Error("it writes before the start of a buffer");
    }
    if (std::count(storage_.end() - kGuard, storage_.end(), kPoison) != kGuard) {
      throw Error("it writes past the end of a buffer");
    }
  }
  void verify_unchanged(std::span<const T> values) {
    verify_guards();
    if (!std::ranges::equal(span(), values)) throw Error("it changes its input");
  }

private:
  static constexpr std::ptrdiff_t kGuard = 67;
  static constexpr T kPoison =
      std::is_integral_v<T> ? std::numeric_limits<T>::max() / 3 : static_cast<T>(1e30);

  std::vector<T> storage_;
};
using Guarded = GuardedArray<float>;

// These give the same numbers on every call. noise() gives normal deviates, and `stream` selects
// one of several independent sequences. powers() gives values at the scale of real power spectra.
std::vector<float> noise(std::size_t count, unsigned stream = 0);
std::vector<float> powers(std::size_t count);

// Floats that are laid out as an app's would be: aligned, on huge pages if there are many, and
// already in memory. Copies of a Workspace share the floats.
class Workspace {
public:
  explicit Workspace(std::size_t count);
  explicit Workspace(std::span<const float> values);

  [[nodiscard]] std::span<float> span() const { return array_of<float>(pages_->bytes()); }

private:
  std::shared_ptr<Pages> pages_;
};

// The names of release 0.1.
using Answer [[deprecated("use CheckResult")]] = CheckResult;
using Answers [[deprecated("use CheckResults")]] = CheckResults;
using Practice [[deprecated("use Benchmark")]] = Benchmark;

}  // namespace ebbwork::planner
