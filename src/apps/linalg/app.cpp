#include "src/apps/linalg/app.h"

#include "src/apps/linalg/input_array.h"
#include "src/apps/linalg/job.h"
#include "src/apps/linalg/npz.h"
#include "src/apps/linalg/slices.h"
#include "src/apps/linalg/validator.h"

namespace ebbwork::linalg {
namespace {

class CpuRunner : public sdk::SliceRunner {
public:
  explicit CpuRunner(const planner::Planner& planner) : plans_(planner) {}

  Bytes run(const sdk::JobData& data, const sdk::Slice& slice) override {
    return pieces_.run(data, slice, [this](const auto& problem, const auto& operands) {
      // One kernel serves pieces of any length, and of any batch.
      kernels::LinalgProblem shape = problem.with_count(0);
      shape.total = 0;
      plans_[shape].run(problem, operands);
    });
  }

private:
  planner::Plans<kernels::LinalgProblem> plans_;
  PieceByPiece pieces_{kCpuPieceBytes};
};

sdk::Sample random_sample(const std::string& op, bool complex, std::size_t rows, std::size_t count,
                          bool only_timed = false) {
  const Bytes header =
      make_npy_header(complex ? Type::kComplex128 : Type::kFloat64, {count, rows, rows});
  std::string input(text_of(header));
  input += text_of(
      kernels::Workload::random({kernels::Operation::kInverse, complex, rows, count}).matrices);
  return {
      fmt::format("{} of {} {} matrices of {} rows", op, count, complex ? "complex" : "real", rows),
      std::move(input),
      {{"op", op}},
      only_timed};
}

class LinalgApp : public sdk::App {
public:
  [[nodiscard]] const sdk::AppInfo& info() const override { return info_; }

  [[nodiscard]] sdk::Files files(const sdk::Options& options) const override {
    const kernels::LinalgProblem problem = Request::of(options).problem;
    sdk::Files files = App::files(options);
    if (problem.has_sides()) files.inputs.emplace_back("sides.npy");
    if (problem.vectors) files.outputs.emplace_back("vectors.npy");
    return files;
  }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    return make_job(inputs, options);
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return std::make_unique<CpuRunner>(planner);
  }

  void list_problems(const std::vector<sdk::Input>& inputs,
                     planner::ProblemSet& problems) const override {
    for (const kernels::LinalgProblem& problem : problems_in(inputs)) problems.add(problem, 1);
  }

  [[nodiscard]] std::optional<std::string> spot_check(const sdk::JobData& data, sdk::Step step,
                                                      sdk::SliceRunner& suspect,
                                                      sdk::SliceRunner& trusted) const override {
    return check_step(data, step, suspect, trusted);
  }

  [[nodiscard]] std::optional<std::string> compare(const sdk::Input& expected,
                                                   const sdk::Input& actual) const override {
    return compare_outputs(expected, actual);
  }

  [[nodiscard]] sdk::Summary summarise(const std::vector<sdk::Input>& outputs) const override {
    return count_statuses(outputs.at(kStatus));
  }

  // An output is a .npy file too, so it cannot be told from an input.
  [[nodiscard]] sdk::FileKind recognise(ByteView start) const override {
    const bool ours = text_of(start).starts_with(kNpyMagic) || is_archive(start);
    return ours ? sdk::FileKind::kInput : sdk::FileKind::kUnknown;
  }

  // Matrices of 200 rows and more are spread over several work-groups, which no check of a variant
  // reaches.
  [[nodiscard]] std::vector<sdk::Sample> samples() const override {
    return {random_sample("inverse", true, 300, 3), random_sample("eigh", true, 200, 2),
            random_sample("eig", false, 200, 2), random_sample("eig", false, 24, 200),
            random_sample("eig", false, 40, 4000, true)};
  }

private:
  sdk::AppInfo info_{.name = "linalg",
                     .inputs = {"matrices.npy"},
                     .outputs = {"result.npy", "status.npy"},
                     .input_extension = ".npy",
                     .uses_gpus = true,
                     .needs_doubles = true,
                     .reads_in_pieces = true,
                     // This lets `ebbwork run` recognise the file even if the op does not write it.
                     .result_endings = {{"vectors.npy", "vectors.npy"}},
                     .archive_extension = ".npz"};
};

}  // namespace

const sdk::App& app() {
  static const LinalgApp instance;
  return instance;
}

std::vector<kernels::LinalgProblem> problems_in(const std::vector<sdk::Input>& inputs) {
  using enum kernels::Operation;
  if (inputs.empty()) return {};
  // There are no options to choose an array by, so an archive of two must be a system of equations.
  const std::vector twice(2, inputs.front());
  const NpyHeader header = InputArray(twice, Role::kMatrices, {}).header();
  const Shape& shape = header.shape;
  const bool square = shape.size() > 1 && shape.back() == shape[shape.size() - 2];
  const std::size_t last = shape.empty() ? 1 : shape.back();
  const std::size_t n =
      square ? last : static_cast<std::size_t>(std::sqrt(2 * static_cast<double>(last)));
  const bool complex = is_complex(header.type);
  std::vector<kernels::LinalgProblem> problems;
  for (const bool second : {false, true}) {
    problems.push_back({kTriangular, complex, n, 0, 1, false, {.by_columns = second}});
    if (!square) continue;
    problems.push_back({second ? kInverse : kSolve, complex, n, 0, second ? 0U : 1U});
    problems.push_back({kHermitian, complex, n, 0, 0, second});
    problems.push_back({kEigen, complex, n, 0, 0, second});
  }
  // Those who have floats may well ask for single precision.
  const std::size_t doubles = problems.size();
  for (std::size_t i = 0; is_single_precision(header.type) && i < doubles; ++i) {
    problems.push_back(problems[i]);
    problems.back().single = true;
  }
  return problems;
}

}  // namespace ebbwork::linalg
