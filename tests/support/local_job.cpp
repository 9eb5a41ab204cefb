#include "tests/support/local_job.h"

#include <algorithm>

namespace ebbwork::test {

TaskFiles::TaskFiles(const sdk::App& app, std::string_view input) : app_(app) {
  write_atomically(input_path(), bytes_of(input));
}

dispatcher::Order TaskFiles::order(ByteView checkpoint) const {
  dispatcher::Order order;
  order.app = &app_;
  order.inputs.push_back(open_input(input_path()));
  order.outputs.push_back(open_or_create(output_path()));
  if (!checkpoint.empty()) order.checkpoints.emplace_back(checkpoint.begin(), checkpoint.end());
  return order;
}

std::string TaskFiles::output() const {
  return std::string(text_of(read_file(output_path())));
}

void advance(dispatcher::Ledger& ledger, sdk::SliceRunner& runner, sdk::Step end) {
  const sdk::Slice slice{ledger.next_step(), std::min(end, ledger.ready_steps()), ledger.hints()};
  ledger.commit(slice.end,
                runner.run({1, ledger.job()->data().bytes(), ledger.job()->inputs()}, slice));
}

std::string run_job(const sdk::App& app, std::string_view input, const planner::Planner& planner) {
  const TaskFiles files(app, input);
  const std::unique_ptr<sdk::SliceRunner> runner = app.runner(planner);
  dispatcher::Ledger ledger(files.order());
  while (!ledger.finished()) advance(ledger, *runner, ledger.next_step() + 8);
  return files.output();
}

}  // namespace ebbwork::test
