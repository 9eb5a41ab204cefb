// Sums each block of 100 integers of a file, with arrays, and marks each sum that is the largest so
// far. It overrides what the tutorial's app leaves alone.
//
//   full=yes  also writes each block in order, and a quarter of its sum by way of a batch
//   limit=N   ends the job after N blocks

#include <ebbwork/arrays/arrays.h>
#include <ebbwork/arrays/batch.h>
#include <ebbwork/sdk/app.h>

namespace tally {
namespace {

using namespace ebbwork;

constexpr std::size_t kBlock = 100;
constexpr std::size_t kBlockBytes = kBlock * sizeof(std::int32_t);

struct Block {
  std::int32_t sum = 0;
  bool beats_hint = false;
  double quarter = 0;
  std::vector<std::int32_t> sorted;

  static auto fields(auto& b) { return std::tie(b.sum, b.beats_hint, b.quarter, b.sorted); }
};

struct State {
  std::uint64_t blocks = 0;
  std::int32_t largest = -1;

  static auto fields(auto& s) { return std::tie(s.blocks, s.largest); }
};

struct Job : sdk::Job {
  SharedMemory memory;
  std::vector<sdk::Input> files;
  bool full = false;
  std::uint64_t limit = 0;
  State state;

  [[nodiscard]] const SharedMemory& data() const override { return memory; }
  [[nodiscard]] std::span<const sdk::Input> inputs() const override { return files; }
  [[nodiscard]] sdk::Step steps() const override { return files[0].size() / kBlockBytes; }
  [[nodiscard]] sdk::Footprint footprint() const override {
    return {.job_bytes = 1 << 16, .worker_bytes = 1 << 20, .step_bytes = 2 * kBlockBytes};
  }
  [[nodiscard]] double cost_before(sdk::Step step) const override {
    return 2 * static_cast<double>(step);
  }
  [[nodiscard]] Bytes hints() const override { return encode(state.largest); }
  [[nodiscard]] Bytes save() const override { return encode(state); }
  void restore(ByteView saved) override { state = decode<State>(saved); }
  void begin(sdk::Outputs& outputs) override { outputs.append(0, bytes_of("# sums\n")); }

  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    for (const Block& block : decode<std::vector<Block>>(slice_output)) {
      const bool record = block.beats_hint && block.sum > state.largest;
      if (record) state.largest = block.sum;
      outputs.append(0, bytes_of(fmt::format("{} {:d} {}\n", block.sum, record, block.quarter)));
      if (full) outputs.append(1, std::as_bytes(std::span(block.sorted)));
      if (++state.blocks == limit) return sdk::AfterCommit::kEndJob;
    }
    return sdk::AfterCommit::kContinue;
  }
  sdk::AfterCommit commit_doubted(ByteView slice_output, sdk::Outputs& outputs) override {
    if (decode<std::vector<Block>>(slice_output).empty()) return sdk::AfterCommit::kRefuted;
    return commit(slice_output, outputs);
  }
  std::string finish(sdk::Outputs& outputs) override {
    outputs.append(0, bytes_of("# end\n"));
    return fmt::format("tallied {} blocks", state.blocks);
  }
};

struct Runner : sdk::SliceRunner {
  Bytes run(const sdk::JobData& job, const sdk::Slice& slice) override {
    const std::int32_t hint = slice.hints.empty() ? -1 : decode<std::int32_t>(slice.hints);
    std::vector<Block> blocks;
    for (sdk::Step step = slice.first; step < slice.end; ++step) {
      give_way();
      arrays::Array<std::int32_t> values(kBlock);
      job.inputs[0].read(step * kBlockBytes, std::as_writable_bytes(values.write()));
      Block& block = blocks.emplace_back();
      block.sum = values.reduce();
      if (block.sum < 0) throw Error(fmt::format("block {} has a negative sum", step));
      block.beats_hint = block.sum > hint;
      if (decode<bool>(job.bytes)) fill(block, values);
    }
    return encode(blocks);
  }

  static void fill(Block& block, arrays::Array<std::int32_t>& values) {
    values.sort();
    block.sorted.assign(values.begin(), values.end());
    arrays::Batch<double> four(1, 1, 1);
    arrays::Batch<double> sum(1, 1, 1);
    four(0, 0, 0) = 4;
    sum(0, 0, 0) = block.sum;
    block.quarter = solve(four, sum).values.fetch(0)[0];
  }
};

std::string whole_text(const sdk::Input& input) {
  Bytes bytes(input.size());
  input.read(0, bytes);
  return std::string(text_of(bytes));
}

struct App : sdk::App {
  sdk::AppInfo about{.name = "tally",
                     .inputs = {"values"},
                     .outputs = {"lines"},
                     .input_extension = ".ints",
                     .largest_input_bytes = 1000,  // no limit for an app that reads in pieces
                     .repeatability = sdk::Repeatability::kWithinTolerance,
                     .uses_gpus = true,
                     .needs_doubles = true,
                     .reads_in_pieces = true};

  [[nodiscard]] const sdk::AppInfo& info() const override { return about; }
  [[nodiscard]] sdk::Files files(const sdk::Options& options) const override {
    for (const auto& [key, value] : options) {
      if (key != "full" && key != "limit") throw InputError("", "tally has no option " + key);
    }
    if (!options.contains("full")) return sdk::App::files(options);
    return {.inputs = {"values"}, .outputs = {"lines", "sorted"}};
  }
  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    if (inputs[0].size() % kBlockBytes != 0) {
      throw InputError(Flaw{.file = inputs[0].name, .line = 12, .cause = "a block is cut short"});
    }
    auto job = std::make_unique<Job>();
    job->files = inputs;
    job->full = options.contains("full");
    job->memory = SharedMemory::copy_of(encode(job->full));
    if (options.contains("limit")) job->limit = std::stoull(options.at("limit"));
    return job;
  }
  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& /*planner*/) const override {
    return std::make_unique<Runner>();
  }
  [[nodiscard]] std::optional<std::string> spot_check(const sdk::JobData& data, sdk::Step step,
                                                      sdk::SliceRunner& suspect,
                                                      sdk::SliceRunner& trusted) const override {
    const sdk::Slice slice{.first = step, .end = step + 1, .hints = {}};
    if (suspect.run(data, slice) == trusted.run(data, slice)) return std::nullopt;
    return "its sums differ";
  }
  // Spaces at the end do not count.
  [[nodiscard]] std::optional<std::string> compare(const sdk::Input& expected,
                                                   const sdk::Input& actual) const override {
    const auto trimmed = [](std::string text) {
      return text.erase(text.find_last_not_of(' ') + 1);
    };
    if (trimmed(whole_text(expected)) == trimmed(whole_text(actual))) return std::nullopt;
    return "the tallies differ";
  }
  [[nodiscard]] sdk::Summary summarise(const std::vector<sdk::Input>& outputs) const override {
    const auto lines = static_cast<double>(std::ranges::count(whole_text(outputs[0]), '\n'));
    return {.columns = {{.name = "what"}, {.name = "count", .decimals = 0}},
            .rows = {{sdk::Summary::Cell("blocks"), sdk::Summary::Cell(lines - 2)}}};
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated mains declare it
const sdk::App& app() {
  static const App instance;
  return instance;
}

}  // namespace tally
