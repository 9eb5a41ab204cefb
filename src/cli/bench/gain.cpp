#include "src/cli/bench/gain.h"

#include <array>

#include "src/planner/scope.h"
#include "src/platform/system.h"

namespace ebbwork::cli {
namespace {

// A longer task is timed in part, and a shorter one is repeated.
constexpr Seconds kTiming{1};
constexpr Seconds kSliceTime{0.02};

class DiscardedOutputs : public sdk::Outputs {
public:
  void append(std::size_t /*output*/, ByteView /*bytes*/) override {}
};

// Runs slices with the variants of one wisdom.
class Contender : NonCopyable {
public:
  Contender(const sdk::App& app, const device::Cpu& cpu, const planner::Wisdom& wisdom)
      : planner_(cpu, wisdom.checked_winners(cpu.identity(), 1)), runner_(app.runner(planner_)) {}

  Bytes run(const sdk::Job& job, const sdk::Slice& slice) {
    const planner::Scope scope(planner_);
    const Seconds start = thread_cpu_time();
    Bytes output = runner_->run({job_id, job.data().bytes(), job.inputs()}, slice);
    time += thread_cpu_time() - start;
    return output;
  }

  Seconds time{};
  std::uint64_t job_id = 1;

private:
  planner::Planner planner_;
  std::unique_ptr<sdk::SliceRunner> runner_;
};

// Returns the part of the job that both have done.
double race(sdk::Job& job, std::array<Contender*, 2>& both) {
  DiscardedOutputs outputs;
  job.begin(outputs);
  for (Contender* contender : both) ++contender->job_id;
  sdk::Step next = 0;
  for (sdk::Step steps = 1; next < job.steps() && both[0]->time < kTiming;) {
    const sdk::Slice slice{next, std::min(next + steps, sdk::checked_ready_steps(job, next)),
                           job.hints()};
    const Seconds before = both[0]->time;
    both[0]->run(job, slice);
    if (job.commit(both[1]->run(job, slice), outputs) != sdk::AfterCommit::kContinue) return 1;
    steps = both[0]->time - before < kSliceTime ? 2 * steps : std::max<sdk::Step>(steps / 2, 1);
    next = slice.end;
    std::swap(both[0], both[1]);
  }
  const sdk::Step end = std::clamp(job.expected_steps(), next, job.steps());
  return (job.cost_before(next) - job.cost_before(0)) / (job.cost_before(end) - job.cost_before(0));
}

double percent_gained(const Gain& gain) {
  return 100 * (gain.before / gain.after - 1);
}

}  // namespace

std::optional<Gain> measure_gain(const sdk::App& app, const device::Cpu& cpu,
                                 const planner::Wisdom& before, const planner::Wisdom& after) {
  const std::vector<sdk::Sample> samples = app.samples();
  if (samples.empty()) return std::nullopt;
  const sdk::Sample& sample = samples.front();
  const planner::Scope as_in_a_commit(planner::of_references());
  const std::vector<sdk::Input> inputs = {
      {app.files(sample.options).inputs.front(), copy_of(bytes_of(sample.input))}};
  const std::unique_ptr<sdk::Job> job = app.open(inputs, sample.options);
  if (job->steps() == 0) return std::nullopt;
  Contender old(app, cpu, before);
  Contender tuned(app, cpu, after);
  std::array both = {&old, &tuned};
  confine_to(cpu.cores);
  // The first slice builds the kernels, so it is not timed.
  for (Contender* contender : both) {
    contender->run(*job, {0, 1, job->hints()});
    contender->time = {};
  }
  double tasks = race(*job, both);
  for (const Instant end = now() + 4 * kTiming;
       std::max(old.time, tuned.time) < kTiming && now() < end;)
    tasks += race(*app.open(inputs, sample.options), both);
  return Gain{app.info().name, sample.name, old.time / tasks, tuned.time / tasks};
}

std::string format_gains(const std::vector<Gain>& gains) {
  if (gains.empty()) return {};
  sdk::Summary table{.columns = {{"app"}, {"task"}, {"before"}, {"after"}, {"gain, %", 1}},
                     .rows = {}};
  constexpr Seconds kHour = std::chrono::hours(1);
  for (const Gain& gain : gains) {
    table.rows.push_back(
        {gain.app, gain.task, kHour / gain.before, kHour / gain.after, percent_gained(gain)});
  }
  return "\nSample tasks an hour on one core, before and after this command:\n" +
         format_table(table) + "Differences of a few percent can be noise.\n";
}

Json gains_json(const std::vector<Gain>& gains) {
  Json list = Json::array();
  for (const Gain& gain : gains) {
    list.push_back({{"app", gain.app},
                    {"task", gain.task},
                    {"before_s", gain.before.count()},
                    {"after_s", gain.after.count()},
                    {"gain_percent", percent_gained(gain)}});
  }
  return list;
}

}  // namespace ebbwork::cli
