#include "src/apps/linalg/job.h"
#include "kernels/linalg/widened.h"

#include <algorithm>
#include <array>

#include "src/apps/linalg/slices.h"

namespace ebbwork::linalg {
namespace {

kernels::OperandBytes halved(const kernels::OperandBytes& bytes) {
  return {bytes.matrix / 2, bytes.sides / 2, bytes.result / 2, bytes.vectors / 2};
}

// Rounds a slice's output to single precision, and flags each matrix whose results then overflow.
Bytes in_single_precision(const kernels::OperandBytes& bytes, ByteView slice_output) {
  const SliceOutput doubles(bytes, slice_output);
  const ByteView numbers = slice_output.first(slice_output.size() - doubles.statuses.size());
  Bytes rounded(numbers.size() / 2 + doubles.statuses.size());
  std::ranges::transform(array_of<const double>(numbers),
                         array_of<float>(std::span(rounded)).begin(),
                         [](double value) { return static_cast<float>(value); });
  const SliceOutput singles(halved(bytes), std::span(rounded));
  std::ranges::copy(doubles.statuses, singles.statuses.begin());
  for (std::size_t m = 0; m < singles.count; ++m)
    kernels::linalg::flag_overflow(singles.operands(halved(bytes), m, 1));
  return rounded;
}

class LinalgJob : public sdk::Job {
public:
  explicit LinalgJob(JobSpec spec)
      : spec_(std::move(spec)),
        memory_(SharedMemory::copy_of(std::as_bytes(std::span(&spec_.setup, 1)))) {}

  [[nodiscard]] const SharedMemory& data() const override { return memory_; }
  [[nodiscard]] std::span<const sdk::Input> inputs() const override { return spec_.inputs; }
  [[nodiscard]] sdk::Step steps() const override { return problem().count; }

  [[nodiscard]] sdk::Footprint footprint() const override {
    const kernels::OperandBytes bytes = problem().bytes();
    // The eigenvectors of a real matrix take the most working memory.
    const std::size_t copies = problem().operation == kernels::Operation::kTriangular ? 1 : 8;
    const std::size_t inputs = bytes.matrix + bytes.sides;
    // Floats may be read as doubles, and then widened to doubles again.
    const std::size_t working =
        problem().single ? 2 * ((copies + 1) * inputs + bytes.output()) : copies * inputs;
    return {memory_.bytes().size() + spec_.unpacked_bytes, kCpuPieceBytes + kGroupBytes + working,
            bytes.output()};
  }

  void begin(sdk::Outputs& outputs) override {
    const auto start = [&](Output output, Type type, Shape shape) {
      shape.insert(shape.begin(), spec_.batch.begin(), spec_.batch.end());
      outputs.append(output, make_npy_header(type, shape));
    };
    start(kResult, type_of_numbers(problem().has_complex_results()), spec_.result);
    start(kStatus, Type::kUint8, {});
    if (!problem().vectors) return;
    start(kVectors, type_of_numbers(problem().has_complex_vectors()), Shape(2, problem().size));
  }

  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    const kernels::OperandBytes bytes = problem().bytes();
    if (spec_.single_precision && !problem().single) {
      const Bytes rounded = in_single_precision(bytes, slice_output);
      append({halved(bytes), rounded}, outputs);
    } else {
      append({bytes, slice_output}, outputs);
    }
    return sdk::AfterCommit::kContinue;
  }

  std::string finish(sdk::Outputs& /*outputs*/) override {
    if (flagged_ == 0) return spec_.remark;
    return fmt::format("flagged, with NaN for results: {} of {} matrices{}{}", flagged_, steps(),
                       spec_.remark.empty() ? "" : "; ", spec_.remark);
  }

  [[nodiscard]] Bytes save() const override { return encode(kStateVersion, flagged_); }

  void restore(ByteView state) override {
    serial::Reader reader(state);
    if (reader.next<std::uint8_t>() != kStateVersion) throw Error("it is from a later version");
    flagged_ = reader.next<std::uint64_t>();
  }

private:
  static constexpr std::uint8_t kStateVersion = 1;
  // The most that a kernel takes for a group of matrices, with one in each lane.
  static constexpr std::size_t kGroupBytes = std::size_t{5} << 20;

  [[nodiscard]] const kernels::LinalgProblem& problem() const { return spec_.setup.problem; }

  [[nodiscard]] Type type_of_numbers(bool complex) const {
    return floating_type(complex, spec_.single_precision);
  }

  void append(const SliceOutput<const std::byte>& parts, sdk::Outputs& outputs) {
    outputs.append(kResult, parts.results);
    outputs.append(kStatus, parts.statuses);
    if (problem().vectors) outputs.append(kVectors, parts.vectors);
    flagged_ += parts.count - std::ranges::count(parts.statuses, std::byte{});
  }

  JobSpec spec_;
  SharedMemory memory_;
  std::uint64_t flagged_ = 0;
};

}  // namespace

std::unique_ptr<sdk::Job> make_job(const std::vector<sdk::Input>& inputs,
                                   const sdk::Options& options) {
  return std::make_unique<LinalgJob>(JobSpec::of(Request::of(options), inputs));
}

sdk::Summary count_statuses(const sdk::Input& statuses) {
  // These are in the order of Status.
  constexpr auto kNames = std::to_array({"ok", "singular", "not finite", "not converged"});
  std::array<double, 256> counts{};
  Bytes piece;
  for (std::uint64_t offset = read_npy_header({statuses}).data_offset, end = statuses.size();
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
