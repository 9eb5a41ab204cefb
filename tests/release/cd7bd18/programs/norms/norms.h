// Gives the sum of the squares of each row of a file's bytes. The first byte is a row's length.
#pragma once

#include <ebbwork/sdk/app.h>

namespace norms {

using namespace ebbwork;
using Floats = std::span<const float>;

const sdk::App& app();

struct Squares {
  std::size_t length = 0;

  struct Kernel : planner::AnyKernel {
    // rows: [sums.size()][length]
    virtual void run(Floats rows, std::span<float> sums) = 0;
  };
  static const planner::Variants<Squares>& variants();
  [[nodiscard]] std::string describe() const {
    return fmt::format("row_squares length={}", length);
  }
  [[nodiscard]] Squares specimen() const { return *this; }
  planner::Answers examine(Kernel& kernel) const;
  planner::Practice practice(Kernel& kernel) const;
  auto operator<=>(const Squares&) const = default;
};

void add_lanes(planner::Variants<Squares>& variants);

// A job's data is the input's bytes, each as a float.
inline Squares problem_of(ByteView job_data) {
  return {static_cast<std::size_t>(array_of<const float>(job_data)[0])};
}

}  // namespace norms
