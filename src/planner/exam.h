// How a family's variants are checked and timed.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "ebbwork/base/memory.h"

namespace ebbwork::planner {

// What a kernel gave for one input. A variant's value may differ from the reference's by
// kTolerance times the sum of the reference's magnitude and `scale`.
struct Answer {
  std::string input;  // in a few words, for the reason of a rejection
  std::vector<float> values;
  float scale = 0;
};
using Answers = std::vector<Answer>;

// A twentieth of the margin that MultiBeam allows its kernels.
inline constexpr float kTolerance = 5e-5F;

// Throws Error, saying where they first differ.
void compare(const Answers& actual, const Answers& expected);

// One typical call of a kernel, on data of its own.
using Practice = std::function<void()>;

// Misaligned floats between guards, which poison a stray read and show a stray write.
class Guarded {
public:
  explicit Guarded(std::size_t size);
  explicit Guarded(std::span<const float> values);

  [[nodiscard]] std::span<float> span();

  // These throw Error if a guard has been written to, or an input changed.
  std::vector<float> output();
  void verify_guards() const;
  void verify_unchanged(std::span<const float> values);

private:
  std::vector<float> storage_;
};

// The same on every call: normal deviates, and powers at the scale of real ones. `stream` picks
// among independent sequences.
std::vector<float> noise(std::size_t count, unsigned stream = 0);
std::vector<float> powers(std::size_t count);

// Floats laid out as an app's would be: aligned, on huge pages if there are many, and already in
// memory. Copies share them.
class Workspace {
public:
  explicit Workspace(std::size_t count);
  explicit Workspace(std::span<const float> values);

  [[nodiscard]] std::span<float> span() const { return array_of<float>(pages_->bytes()); }

private:
  std::shared_ptr<Pages> pages_;
};

}  // namespace ebbwork::planner
