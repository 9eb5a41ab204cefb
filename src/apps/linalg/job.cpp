#include "ebbwork/linalg/job.h"

#include <array>

#include "ebbwork/linalg/options.h"
#include "ebbwork/linalg/slices.h"

namespace ebbwork::linalg {
namespace {

class LinalgJob : public sdk::Job {
public:
  LinalgJob(const Setup& setup, std::vector<sdk::Input> inputs)
      : setup_(setup),
        memory_(SharedMemory::copy_of(std::as_bytes(std::span(&setup, 1)))),
        inputs_(std::move(inputs)) {}

  [[nodiscard]] const SharedMemory& data() const override { return memory_; }
  [[nodiscard]] std::span<const sdk::Input> inputs() const override { return inputs_; }
  [[nodiscard]] sdk::Step steps() const override { return setup_.problem.count; }

  [[nodiscard]] sdk::Footprint footprint() const override {
    const kernels::LinalgProblem& problem = setup_.problem;
    const kernels::OperandBytes bytes = problem.bytes();
    // The eigenvectors of a real matrix take the most working memory.
    const std::size_t copies = problem.operation == kernels::Operation::kTriangular ? 1 : 8;
    return {memory_.bytes().size(), kCpuPieceBytes + copies * (bytes.matrix + bytes.sides),
            bytes.output()};
  }

  void begin(sdk::Outputs& outputs) override {
    const kernels::LinalgProblem& problem = setup_.problem;
    const std::size_t n = problem.size;
    const auto start = [&](Output output, Type type, std::vector<std::uint64_t> shape) {
      if (setup_.stacked) shape.insert(shape.begin(), problem.count);
      outputs.append(output, make_npy_header(type, shape));
    };
    const auto type_of = [](bool complex) { return complex ? Type::kComplex : Type::kReal; };
    std::vector<std::uint64_t> result = {n};
    if (setup_.side_columns) result.push_back(problem.columns);
    if (problem.operation == kernels::Operation::kInverse) result.push_back(n);
    start(kResult, type_of(problem.has_complex_results()), result);
    start(kStatus, Type::kByte, {});
    if (problem.vectors) start(kVectors, type_of(problem.has_complex_vectors()), {n, n});
  }

  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    const SliceOutput parts(setup_.problem.bytes(), slice_output);
    outputs.append(kResult, parts.results);
    outputs.append(kStatus, parts.statuses);
    if (setup_.problem.vectors) outputs.append(kVectors, parts.vectors);
    flagged_ += parts.count - std::ranges::count(parts.statuses, std::byte{});
    return sdk::AfterCommit::kContinue;
  }

  std::string finish(sdk::Outputs& /*outputs*/) override {
    if (flagged_ == 0) return {};
    return fmt::format("flagged, with NaN for results: {} of {} matrices", flagged_, steps());
  }

  [[nodiscard]] Bytes save() const override { return encode(kStateVersion, flagged_); }

  void restore(ByteView state) override {
    serial::Reader reader(state);
    if (reader.next<std::uint8_t>() != kStateVersion) throw Error("it is from a later version");
    flagged_ = reader.next<std::uint64_t>();
  }

private:
  static constexpr std::uint8_t kStateVersion = 1;

  Setup setup_;
  SharedMemory memory_;
  std::vector<sdk::Input> inputs_;
  std::uint64_t flagged_ = 0;
};

}  // namespace

std::unique_ptr<sdk::Job> make_job(const std::vector<sdk::Input>& inputs,
                                   const sdk::Options& options) {
  return std::make_unique<LinalgJob>(Setup::of(problem_for(options), inputs), inputs);
}

sdk::Summary count_statuses(const sdk::Input& statuses) {
  // In the order of Status.
  constexpr auto kNames = std::to_array({"ok", "singular", "not finite", "not converged"});
  std::array<double, 256> counts{};
  Bytes piece;
  for (std::uint64_t offset = read_npy_header(statuses).data_offset, end = statuses.size();
       offset < end; offset += piece.size()) {
    piece.resize(std::min<std::uint64_t>(end - offset, kCpuPieceBytes));
    statuses.read(offset, piece);
    for (const std::byte status : piece) ++counts[std::to_integer<std::size_t>(status)];
  }
  sdk::Summary summary{.columns = {{"status"}, {"matrices"}}, .rows = {}};
  for (std::size_t i = 0; i < kNames.size(); ++i) {
    if (i == 0 || counts[i] > 0) summary.rows.push_back({kNames[i], counts[i]});
  }
  return summary;
}

}  // namespace ebbwork::linalg
