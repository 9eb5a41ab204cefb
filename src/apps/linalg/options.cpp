#include "src/apps/linalg/options.h"

#include <fmt/format.h>

namespace ebbwork::linalg {
namespace {

using kernels::Operation;

// Looks options up in any letter case, and records which of them have been asked for.
class Choices {
public:
  explicit Choices(const sdk::Options& options) {
    for (const auto& [key, value] : options) left_[to_lower(key)] = value;
  }

  // Returns the index of the option's value among those that it may have.
  std::size_t required(const std::string& key, const std::vector<std::string_view>& values) {
    if (left_.contains(key)) return optional(key, values);
    throw InputError("", fmt::format("linalg needs --set {}=, with {}", key, one_of(values)));
  }

  // The first is the default.
  std::size_t optional(const std::string& key, const std::vector<std::string_view>& values) {
    const std::optional<std::string> given = text(key);
    if (!given) return 0;
    const auto match = std::ranges::find(values, to_lower(trim(*given)));
    if (match != values.end()) return match - values.begin();
    throw InputError("",
                     fmt::format("{} is {}, expected {}", key, excerpt(*given), one_of(values)));
  }

  std::optional<std::string> text(const std::string& key) {
    known_.push_back(key);
    const auto given = left_.extract(key);
    return given ? std::optional(given.mapped()) : std::nullopt;
  }

  void refuse_the_rest() const {
    if (left_.empty()) return;
    throw InputError("", fmt::format("this op has no option {}, only {}",
                                     excerpt(left_.begin()->first), fmt::join(known_, ", ")));
  }

private:
  sdk::Options left_;
  std::vector<std::string> known_;
};

}  // namespace

Request Request::of(const sdk::Options& options) {
  Choices choices(options);
  // These are in the order of Operation, followed by its last two again, with eigenvectors.
  const std::size_t op = choices.required(
      "op", {"solve", "inverse", "triangular", "eigvalsh", "eigvals", "eigh", "eig"});
  kernels::LinalgProblem problem;
  problem.vectors = op > static_cast<std::size_t>(Operation::kEigen);
  problem.operation = static_cast<Operation>(problem.vectors ? op - 2 : op);
  if (problem.operation == Operation::kTriangular) {
    problem.triangle.upper = choices.required("triangle", {"lower", "upper"}) == 1;
    problem.triangle.unit_diagonal = choices.optional("diagonal", {"stored", "unit"}) == 1;
    const std::size_t packing = choices.optional("packed", {"no", "rows", "columns"});
    problem.triangle.packed = packing > 0;
    problem.triangle.by_columns = packing == 2;
  }
  problem.single = choices.optional("precision", {"double", "single"}) == 1;
  const Request request{
      problem,
      {choices.text("matrices"), problem.has_sides() ? choices.text("sides") : std::nullopt}};
  choices.refuse_the_rest();
  return request;
}

}  // namespace ebbwork::linalg
