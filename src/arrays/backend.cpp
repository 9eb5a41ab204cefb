#include "ebbwork/arrays/backend.h"

#include <cmath>

namespace ebbwork::arrays {
namespace {

double work_of(const kernels::SortProblem& problem) {
  return static_cast<double>(problem.size) * std::log2(problem.size + 1);
}

double work_of(const kernels::FoldProblem& problem) {
  return static_cast<double>(problem.size);
}

double work_of(const kernels::MultiplyProblem& problem) {
  return problem.shape.terms();
}

}  // namespace

double scale_of(const Problem& problem) {
  return std::visit([](const auto& one) { return work_of(one) / work_of(one.specimen()); },
                    problem);
}

Backend*& Backend::current() {
  thread_local Backend* backend = nullptr;
  return backend;
}

}  // namespace ebbwork::arrays
