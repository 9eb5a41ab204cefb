#pragma once

#include <concepts>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "src/device/cpu.h"
#include "src/planner/exam.h"

namespace ebbwork::planner {

// One way to compute the problems of a kernel family.
template <class Problem>
struct Variant {
  std::string algorithm;
  device::SimdTarget target = device::SimdTarget::kNone;

  // Wisdom about one revision says nothing about another.
  int revision = 1;

  // A guess at the running time, where the family's reference is 1. Nothing means "does not apply
  // to this problem", which is an answer, not an error.
  std::optional<double> (*estimate)(const Problem&) = nullptr;

  // Only for problems that `estimate` accepts.
  std::unique_ptr<typename Problem::Kernel> (*build)(const Problem&) = nullptr;

  [[nodiscard]] std::string name() const {
    if (target == device::SimdTarget::kNone) return algorithm;
    return algorithm + '/' + std::string(device::name_of(target));
  }
};

template <class Problem>
using Variants = std::vector<Variant<Problem>>;

// A kernel family is known by its problem type: a shape, the interface of the kernels that compute
// it, and their variants. The first variant is the reference, which accepts every problem.
template <class T>
concept Family = std::totally_ordered<T> && std::is_trivially_copyable_v<T> &&
                 requires(const T problem, typename T::Kernel& kernel) {
                   { T::variants() } -> std::same_as<const Variants<T>&>;

                   // The family's name, a space, and the sizes that decide which variant is
                   // fastest.
                   { problem.describe() } -> std::same_as<std::string>;

                   // The problem that stands for this one, and for others like it, in trials and in
                   // wisdom.
                   { problem.specimen() } -> std::same_as<T>;

                   // Runs the kernel on random and awkward inputs. Throws Error if it strays from
                   // its buffers.
                   { problem.examine(kernel) } -> std::same_as<Answers>;

                   // The kernel outlives the result.
                   { problem.practice(kernel) } -> std::same_as<Practice>;
                 };

template <Family Problem>
std::string key_of(const Problem& problem) {
  return problem.specimen().describe();
}

inline std::string_view family_of(std::string_view key) {
  return key.substr(0, key.find(' '));
}

// Describes a kernel class that has a static `estimate` and `kRevision`, and is constructed from a
// problem.
template <class Problem, class Kernel>
Variant<Problem> variant_of(const char* algorithm,
                            device::SimdTarget target = device::SimdTarget::kNone) {
  return {algorithm, target, Kernel::kRevision, &Kernel::estimate,
          [](const Problem& problem) -> std::unique_ptr<typename Problem::Kernel> {
            return std::make_unique<Kernel>(problem);
          }};
}

}  // namespace ebbwork::planner
