#include "src/arrays/backend.h"

#include <cmath>
#include <vector>

namespace ebbwork::arrays {
namespace {

using BackendPointer = std::shared_ptr<Backend>;

thread_local std::vector<std::weak_ptr<BackendPointer>> offers;  // oldest first

std::shared_ptr<BackendPointer> newest_offer() {
  for (; !offers.empty(); offers.pop_back()) {
    if (std::shared_ptr<BackendPointer> offer = offers.back().lock()) return offer;
  }
  return nullptr;
}

double work_of(const kernels::SortProblem& problem) {
  return static_cast<double>(problem.size) * std::log2(problem.size + 1);
}

double work_of(const kernels::FoldProblem& problem) {
  return static_cast<double>(problem.size);
}

double work_of(const kernels::MultiplyProblem& problem) {
  return problem.shape.terms();
}

double work_of(const kernels::LinalgProblem& problem) {
  return static_cast<double>(problem.count) * problem.work();
}

}  // namespace

double scale_of(const Problem& problem) {
  return std::visit([](const auto& one) { return work_of(one) / work_of(one.representative()); },
                    problem);
}

BackendScope::BackendScope(std::shared_ptr<Backend> backend)
    : offer_(std::make_shared<BackendPointer>(std::move(backend))) {
  std::erase_if(offers, [](const std::weak_ptr<BackendPointer>& offer) { return offer.expired(); });
  offers.emplace_back(offer_);
}

std::shared_ptr<Backend> BackendScope::current() {
  const std::shared_ptr<BackendPointer> offer = newest_offer();
  return offer ? *offer : nullptr;
}

void BackendScope::withdraw_current() {
  if (const std::shared_ptr<BackendPointer> offer = newest_offer()) offer->reset();
}

}  // namespace ebbwork::arrays
