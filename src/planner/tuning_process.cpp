#include "src/planner/tuning_process.h"

#include <cstdlib>

#include "src/platform/priority.h"
#include "src/platform/system.h"

namespace ebbwork::planner {

TuningProcess::TuningProcess(Request request, const Wisdom& earlier, fs::path program,
                             ipc::Timeouts timeouts)
    : request_(std::move(request)), timeouts_(timeouts), program_(std::move(program)) {
  for (const auto& [key, plan] : earlier.plans()) {
    if (key.device == request_.tuner.identity && key.problem == request_.problem.key)
      earlier_.add(key, plan);
  }
  for (const auto& [key, rejection] : earlier.rejections()) earlier_.add(key, rejection);
}

Seconds TuningProcess::run_for(Seconds length) {
  const Instant start = now();
  if (process_) process_->child().resume();
  run_until(start + length);
  if (process_) process_->child().suspend();
  // The result is capped, because if this thread had to wait long for a core, so had the child.
  return std::min(now() - start, 3 * length);
}

const Wisdom& TuningProcess::finish() {
  run_until(kNever);
  return news_;
}

void TuningProcess::run_until(Instant deadline) {
  while (!ended_ && now() < deadline) {
    try {
      if (!channel_) {
        request_.earlier = format_wisdom(earlier_);
        channel_.emplace(process_.emplace(program_, std::vector{std::string(kFlag)}))
            .post(request_);
      }
      const std::optional<Reply> reply = channel_->await(
          deadline,
          on_trial_.variant.empty() ? ipc::Timeouts{.may_wait_for_disk = true} : timeouts_);
      if (!reply) return;
      if (const auto* const failure = std::get_if<Failure>(&*reply)) failure->raise();
      if (const auto* const trial = std::get_if<OnTrial>(&*reply)) on_trial_ = *trial;
      if (const auto* const json = std::get_if<std::string>(&*reply))
        learn(parse_wisdom(*json, "a tuning process"));
    } catch (const ipc::WorkerCrashed& crash) {
      if (on_trial_.variant.empty()) throw;
      learn(VariantRejected(request_.tuner.identity, on_trial_, crash.what(), earlier_).news);
    }
  }
}

// It ends the present child. If the news is a rejection, another child has to go on with the
// trials.
void TuningProcess::learn(const Wisdom& news) {
  if (process_) cpu_time_ += cpu_time_of(process_->child().pid());
  channel_.reset();
  process_.reset();
  on_trial_ = {};
  earlier_.merge(news);
  news_.merge(news);
  ended_ = news.rejections().empty();
}

void TuningProcess::serve() {
  name_this_thread("boinc-ebb-tune");
  expect_crashes();
  ipc::Channel<Reply, Request> parent(socket_to_parent());
  const auto announce = [&parent](const OnTrial& trial) { parent.send(trial); };
  try {
    const auto [tuner, ref, races, json] = parent.receive(kNever).value_or(Request());
    confine_to(tuner.cpu.cores);
    const Wisdom earlier = parse_wisdom(json, "a tuning request");
    parent.send(format_wisdom(races == 0
                                  ? tuner.plan(ref.tuning_problem(), earlier, announce)
                                  : tuner.rematch(ref.tuning_problem(), earlier, races, announce)));
  } catch (const VariantRejected& rejected) {
    parent.send(format_wisdom(rejected.news));
  } catch (const std::exception& error) {
    parent.send(Failure::from(error));
  }
  std::_Exit(kExitDone);
}

}  // namespace ebbwork::planner
