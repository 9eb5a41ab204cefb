#include "tests/support/local_job.h"

#include <algorithm>

namespace ebbwork::test {

TaskFiles::TaskFiles(const sdk::App& app, std::string_view input) : app_(app) {
  write_atomically(input_path(), bytes_of(input));
}

dispatcher::TaskSpec TaskFiles::spec(ByteView checkpoint) const {
  dispatcher::TaskSpec spec;
  spec.app = &app_;
  spec.inputs.push_back(std::make_shared<Fd>(open_input(input_path())));
  spec.outputs.push_back(std::make_shared<Fd>(open_or_create(output_path())));
  if (!checkpoint.empty()) spec.checkpoints.emplace_back(checkpoint.begin(), checkpoint.end());
  return spec;
}

std::string TaskFiles::output() const {
  return std::string(text_of(read_file(output_path())));
}

void advance(dispatcher::JobWriter& writer, sdk::SliceRunner& runner, sdk::Step end) {
  const sdk::Slice slice{writer.next_step(), std::min(end, writer.ready_steps()), writer.hints()};
  writer.commit(slice.end,
                runner.run({1, writer.job()->data().bytes(), writer.job()->inputs()}, slice));
}

std::string run_job(const sdk::App& app, std::string_view input, const planner::Planner& planner) {
  const TaskFiles files(app, input);
  const std::unique_ptr<sdk::SliceRunner> runner = app.runner(planner);
  dispatcher::JobWriter writer(files.spec());
  while (!writer.finished()) advance(writer, *runner, writer.next_step() + 8);
  return files.output();
}

}  // namespace ebbwork::test
