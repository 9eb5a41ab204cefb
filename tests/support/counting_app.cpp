#include "tests/support/counting_app.h"

#include "src/base/serial.h"

namespace ebbwork::test {
namespace {

class CountingJob : public sdk::Job {
public:
  explicit CountingJob(ByteView input) : memory_(SharedMemory::copy_of(input)) {}

  [[nodiscard]] const SharedMemory& data() const override { return memory_; }
  [[nodiscard]] sdk::Step steps() const override { return memory_.bytes().size(); }
  [[nodiscard]] Bytes save() const override { return encode(count_); }
  void restore(ByteView state) override { count_ = decode<std::uint64_t>(state); }
  void begin(sdk::Outputs& outputs) override { outputs.append(0, bytes_of("[")); }

  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    const std::string_view text = text_of(slice_output);
    const std::string_view kept = text.substr(0, text.find('.'));
    outputs.append(0, bytes_of(kept));
    count_ += kept.size();
    return kept == text ? sdk::AfterCommit::kContinue : sdk::AfterCommit::kEndJob;
  }

  std::string finish(sdk::Outputs& outputs) override {
    outputs.append(0, bytes_of(fmt::format("]{}", count_)));
    return count_ < steps() ? "ended early" : "";
  }

private:
  SharedMemory memory_;
  std::uint64_t count_ = 0;
};

class CountingRunner : public sdk::SliceRunner {
public:
  Bytes run(const sdk::JobData& data, const sdk::Slice& slice) override {
    const ByteView part = data.bytes.subspan(slice.first, slice.end - slice.first);
    if (text_of(part).find('!') != std::string_view::npos) throw Error("a slice went wrong");
    return {part.begin(), part.end()};
  }
};

class CountingApp : public sdk::App {
public:
  [[nodiscard]] const sdk::AppInfo& info() const override { return info_; }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& /*options*/) const override {
    return std::make_unique<CountingJob>(inputs.front().bytes);
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& /*planner*/) const override {
    return std::make_unique<CountingRunner>();
  }

private:
  sdk::AppInfo info_{"counting", {"in"}, {"out"}, ".txt", 1 << 20, sdk::Repeatability::kExact};
};

}  // namespace

const sdk::App& counting_app() {
  static const CountingApp app;
  return app;
}

}  // namespace ebbwork::test
