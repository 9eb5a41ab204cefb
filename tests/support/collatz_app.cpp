#include "tests/support/collatz_app.h"

#include <bit>

namespace ebbwork::test {
namespace {

constexpr sdk::Step kRound = 10;

class CollatzJob : public sdk::Job {
public:
  explicit CollatzJob(std::uint64_t first) : number_(first) {}

  [[nodiscard]] const SharedMemory& data() const override { return memory_; }
  [[nodiscard]] sdk::Step steps() const override { return 100 * kRound; }
  [[nodiscard]] sdk::Step ready_steps() const override {
    return number_ == 0 ? 0 : (done_ / kRound + 1) * kRound;
  }
  [[nodiscard]] sdk::Step expected_steps() const override {
    return std::has_single_bit(number_) ? (done_ / kRound + std::countr_zero(number_)) * kRound
                                        : steps();
  }
  [[nodiscard]] Bytes hints() const override { return encode(number_); }
  [[nodiscard]] Bytes save() const override { return encode(std::vector{number_, done_, sum_}); }
  void restore(ByteView state) override {
    const auto numbers = decode<std::vector<std::uint64_t>>(state);
    std::tie(number_, done_, sum_) = std::tie(numbers.at(0), numbers.at(1), numbers.at(2));
  }

  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    for (const std::uint64_t next : decode<std::vector<std::uint64_t>>(slice_output)) {
      sum_ += next;
      if (++done_ % kRound != 0) continue;
      number_ = std::exchange(sum_, 0) / kRound;
      outputs.append(0, bytes_of(fmt::format("{} ", number_)));
    }
    return number_ == 1 ? sdk::AfterCommit::kEndJob : sdk::AfterCommit::kContinue;
  }

private:
  SharedMemory memory_;
  std::uint64_t number_;
  sdk::Step done_ = 0;
  std::uint64_t sum_ = 0;
};

class CollatzRunner : public sdk::SliceRunner {
public:
  Bytes run(const sdk::JobData& /*data*/, const sdk::Slice& slice) override {
    const auto number = decode<std::uint64_t>(slice.hints);
    return encode(
        std::vector(slice.end - slice.first, number % 2 == 0 ? number / 2 : 3 * number + 1));
  }
};

class CollatzApp : public sdk::App {
public:
  [[nodiscard]] const sdk::AppInfo& info() const override { return info_; }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& /*options*/) const override {
    return std::make_unique<CollatzJob>(std::stoull(std::string(text_of(inputs.front().bytes))));
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& /*planner*/) const override {
    return std::make_unique<CollatzRunner>();
  }

private:
  sdk::AppInfo info_{"collatz", {"in"}, {"out"}, ".txt", 1 << 20, sdk::Repeatability::kExact};
};

}  // namespace

const sdk::App& collatz_app() {
  static const CollatzApp app;
  return app;
}

}  // namespace ebbwork::test
