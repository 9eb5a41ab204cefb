// An app with no kernels of its own. Step s gives the median of the cubes of s + 1, ..., s + n
// modulo 1009, for an n of 20,001. There is a step for each byte of the input.

#include <ebbwork/arrays/arrays.h>
#include <ebbwork/sdk/app.h>

namespace medians {
namespace {

using namespace ebbwork;

struct MedianJob : sdk::Job {
  SharedMemory memory;

  explicit MedianJob(ByteView input) : memory(SharedMemory::copy_of(input)) {}
  [[nodiscard]] const SharedMemory& data() const override { return memory; }
  [[nodiscard]] sdk::Step steps() const override { return memory.bytes().size(); }
  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    outputs.append(0, slice_output);
    return sdk::AfterCommit::kContinue;
  }
};

struct MedianRunner : sdk::SliceRunner {
  Bytes run(const sdk::JobData& /*data*/, const sdk::Slice& slice) override {
    std::string lines;
    for (sdk::Step step = slice.first; step < slice.end; ++step) {
      arrays::Array<std::uint64_t> cubes(20'001);
      for (std::uint64_t x = step + 1; std::uint64_t& cube : cubes.write()) {
        cube = x * x * x % 1009;
        ++x;
      }
      cubes.sort();
      lines += fmt::format("{}\n", cubes[10'000]);
    }
    return {bytes_of(lines).begin(), bytes_of(lines).end()};
  }
};

struct MedianApp : sdk::App {
  sdk::AppInfo about{"medians", {"in"}, {"out"}, ".in", 1000, sdk::Repeatability::kExact, true};

  [[nodiscard]] const sdk::AppInfo& info() const override { return about; }
  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& /*options*/) const override {
    return std::make_unique<MedianJob>(inputs[0].bytes);
  }
  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& /*planner*/) const override {
    return std::make_unique<MedianRunner>();
  }
};

}  // namespace

const sdk::App& app() {  // NOLINT(misc-use-internal-linkage): the generated mains declare it
  static const MedianApp instance;
  return instance;
}

}  // namespace medians
