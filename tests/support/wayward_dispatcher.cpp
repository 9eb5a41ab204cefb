// A dispatcher whose one app misbehaves on demand.
//
// The input is a number of steps, each of which takes a millisecond of CPU time. The output "lines"
// has each step's number on a line of 100 bytes, and "total" has their sum. An option such as
// slice=segv names a place (open, slice, commit or save) and what the job does there.

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>

#include "dispatcher/serve.h"
#include "src/platform/clock.h"
#include "src/sdk/app.h"

namespace ebbwork::test {
namespace {

int overflow_stack(int depth) {  // NOLINT(misc-no-recursion)
  std::array<volatile int, 256> frame{depth};
  return depth < 0 ? 0 : overflow_stack(depth + 1) + frame.front();
}

void misbehave(const sdk::Options& options, const std::string& place) {
  const std::string deed = options.contains(place) ? options.at(place) : "";
  if (deed == "segv")
    *static_cast<volatile int*>(mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) =
        0;
  if (deed == "abort") std::abort();
  if (deed == "overflow") _exit(overflow_stack(0));
  if (deed == "spin") {
    while (now() < kNever) continue;
  }
  if (deed == "dawdle") {
    while (now() < kNever) yield();
  }
  // As the out-of-memory killer does.
  if (deed == "kill") kill(getpid(), SIGKILL);
}

class WaywardJob : public sdk::Job {
public:
  WaywardJob(sdk::Step steps, sdk::Options options)
      : steps_(steps),
        options_(std::move(options)),
        memory_(
            SharedMemory::copy_of(encode(options_.contains("slice") ? options_.at("slice") : ""))) {
    misbehave(options_, "open");
  }

  [[nodiscard]] const SharedMemory& data() const override { return memory_; }
  [[nodiscard]] sdk::Step steps() const override { return steps_; }

  [[nodiscard]] Bytes save() const override {
    misbehave(options_, "save");
    return encode(total_);
  }
  void restore(ByteView state) override { total_ = decode<sdk::Step>(state); }

  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    misbehave(options_, "commit");
    std::string lines;
    for (const sdk::Step step : decode<std::vector<sdk::Step>>(slice_output)) {
      lines += fmt::format("{:99}\n", step);
      total_ += step;
    }
    outputs.append(0, bytes_of(lines));
    return sdk::AfterCommit::kContinue;
  }

  std::string finish(sdk::Outputs& outputs) override {
    outputs.append(1, bytes_of(std::to_string(total_)));
    return {};
  }

private:
  sdk::Step steps_;
  sdk::Options options_;
  SharedMemory memory_;
  sdk::Step total_ = 0;
};

class WaywardRunner : public sdk::SliceRunner {
public:
  Bytes run(const sdk::JobData& data, const sdk::Slice& slice) override {
    std::vector<sdk::Step> steps;
    for (sdk::Step step = slice.first; step < slice.end; ++step) {
      if (step == kWaywardStep) misbehave({{"slice", decode<std::string>(data.bytes)}}, "slice");
      const Seconds end = thread_cpu_time() + Seconds(0.001);
      while (thread_cpu_time() < end) yield();
      steps.push_back(step);
    }
    return encode(steps);
  }

private:
  static constexpr sdk::Step kWaywardStep = 50;
};

class WaywardApp : public sdk::App {
public:
  [[nodiscard]] const sdk::AppInfo& info() const override { return info_; }

  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    const double steps = parse_number(text_of(inputs.front().bytes)).value_or(0);
    return std::make_unique<WaywardJob>(static_cast<sdk::Step>(steps), options);
  }

  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& /*planner*/) const override {
    return std::make_unique<WaywardRunner>();
  }

private:
  sdk::AppInfo info_{"wayward", {"steps"}, {"lines", "total"}, ".txt"};
};

}  // namespace
}  // namespace ebbwork::test

int main(int argc, char** argv) {
  const ebbwork::test::WaywardApp app;
  ebbwork::dispatcher::serve({&app}, argc, argv);
}
