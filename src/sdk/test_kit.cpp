#include "src/sdk/test_kit.h"

#include <algorithm>
#include <array>
#include <future>
#include <random>
#include <set>

#include "src/planner/scope.h"
#include "src/planner/tuning_process.h"

namespace ebbwork::sdk {
namespace {

// One way to run a job.
struct Schedule {
  const char* promise = "";
  std::size_t threads = 1;
  std::size_t slices = 1;  // or as many as there are steps
  bool restarts = false;   // after every commit, from a checkpoint
  bool references = false;
};

constexpr Schedule kPlainSchedule{.slices = 64};
constexpr auto kSchedules = std::to_array<Schedule>({
    {.promise = "the same answer on 2 threads", .threads = 2, .slices = 5},
    {.promise = "the same answer on 7 threads", .threads = 7, .slices = 200},
    {.promise = "the same answer after each checkpoint", .slices = 200, .restarts = true},
    {.promise = "the same answer from the references", .slices = 64, .references = true},
});

// The ends of slices of random lengths, the last first.
std::vector<Step> random_ends(Step steps, std::size_t slices) {
  if (steps == 0) return {};
  std::mt19937_64 random(slices);
  std::set<Step, std::greater<>> ends = {steps};
  while (ends.size() < std::min<Step>(slices, steps)) ends.insert(1 + random() % steps);
  return {ends.begin(), ends.end()};
}

class TestRun : private Outputs {
public:
  TestRun(const App& app, const std::vector<Input>& inputs, const Options& options,
          Schedule schedule)
      : app_(app),
        inputs_(inputs),
        options_(options),
        schedule_(schedule),
        planner_(schedule.references ? planner::of_references()
                                     : planner::Planner(device::Cpu::this_machine())) {
    for (const std::string& name : app.files(options).outputs) outputs_.push_back({name, {}});
  }

  std::vector<Input> run() {
    const planner::Scope as_in_a_commit(planner::of_references());
    open();
    job_->begin(*this);
    ends_ = random_ends(job_->steps(), schedule_.slices);
    while (!ends_.empty() && run_wave()) {
      if (!schedule_.restarts) continue;
      const Bytes state = job_->save();
      open();
      job_->restore(state);
    }
    job_->finish(*this);
    return std::move(outputs_);
  }

private:
  void append(std::size_t output, ByteView bytes) override {
    ebbwork::append(outputs_.at(output).bytes, bytes);
  }

  void open() {
    runners_.clear();
    job_ = app_.open(inputs_, options_);
    while (runners_.size() < schedule_.threads) runners_.push_back(app_.runner(planner_));
  }

  // A slice for each thread, all with the hints from before the first. False if the job ends early.
  bool run_wave() {
    std::vector<std::future<Bytes>> wave;
    const Step ready = checked_ready_steps(*job_, next_);
    for (const std::unique_ptr<SliceRunner>& runner : runners_) {
      if (ends_.empty() || next_ == ready) break;
      const Step end = std::min(ends_.back(), ready);
      const Slice slice{std::exchange(next_, end), end, job_->hints()};
      if (end == ends_.back()) ends_.pop_back();
      wave.push_back(std::async(std::launch::async, [this, &runner, slice] {
        const planner::Scope scope(planner_);
        return runner->run({1, job_->data().bytes(), job_->inputs()}, slice);
      }));
    }
    return std::ranges::all_of(wave, [this](std::future<Bytes>& output) {
      return job_->commit(output.get(), *this) == AfterCommit::kContinue;
    });
  }

  const App& app_;
  const std::vector<Input>& inputs_;
  const Options& options_;
  Schedule schedule_;
  planner::Planner planner_;
  std::unique_ptr<Job> job_;
  std::vector<std::unique_ptr<SliceRunner>> runners_;
  std::vector<Step> ends_;
  Step next_ = 0;
  std::vector<Input> outputs_;
};

std::optional<std::string> first_faulty_variant(const App& app, const std::vector<Input>& inputs) {
  const auto checker =
      planner::Tuner::for_cpu(device::Cpu::this_machine(), planner::Effort::kMeasure, {});
  planner::ProblemSet problems;
  app.list_problems(inputs, problems);
  for (const planner::TuningProblem& problem : problems.tuning_problems()) {
    try {
      planner::TuningProcess process({checker, problem.ref}, {});
      const auto& rejections = process.finish().rejections();
      if (rejections.empty()) continue;
      const auto& [key, rejection] = *rejections.begin();
      return fmt::format("{}: {}: {}", problem.key, key.variant, rejection.reason);
    } catch (const Error& error) {
      if (is_transient(error)) throw;
      return fmt::format("{}: {}", problem.key, error.what());
    }
  }
  return std::nullopt;
}

std::optional<std::string> difference(const App& app, const std::vector<Input>& expected,
                                      const std::vector<Input>& actual) {
  const bool exact = app.info().repeatability == Repeatability::kExact;
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const std::optional<std::string> how =
        exact ? app.App::compare(expected[i], actual[i]) : app.compare(expected[i], actual[i]);
    if (how) return fmt::format("{}, against one thread's: {}", expected[i].name, *how);
  }
  return std::nullopt;
}

}  // namespace

std::vector<Promise> verify(const App& app, const std::vector<Input>& inputs,
                            const Options& options) {
  std::vector<Promise> promises = {
      {"every variant passes its checks", first_faulty_variant(app, inputs)}};
  // The runs take variants unchecked, and one that is faulty could end the process.
  if (promises.front().breach) return promises;
  const std::vector<Input> expected = TestRun(app, inputs, options, kPlainSchedule).run();
  for (const Schedule& schedule : kSchedules) {
    Promise& promise = promises.emplace_back(Promise{schedule.promise, {}});
    try {
      promise.breach = difference(app, expected, TestRun(app, inputs, options, schedule).run());
    } catch (const std::exception& error) {
      promise.breach = error.what();
    }
  }
  return promises;
}

}  // namespace ebbwork::sdk
