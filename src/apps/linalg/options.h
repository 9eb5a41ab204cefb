#pragma once

#include <array>

#include "kernels/linalg/linalg.h"
#include "src/sdk/app.h"

namespace ebbwork::linalg {

// What a task's options ask for.
struct Request {
  // Throws InputError.
  static Request of(const sdk::Options& options);

  kernels::LinalgProblem problem;  // with no type or size yet
  // For each input, the array to take if it is an archive.
  std::array<std::optional<std::string>, 2> array_names = {};
};

}  // namespace ebbwork::linalg
