#pragma once

#include "src/cli/commands.h"
#include "src/cli/offline/inputs.h"
#include "src/platform/file_stamp.h"

namespace ebbwork::cli {

// What the tasks of one `ebbwork run` have in common.
struct RunContext {
  const Arguments* args = nullptr;
  const sdk::App* app = nullptr;
  sdk::Files files;
  fs::path rule_file;       // empty for the state directory's own
  std::uint64_t build = 0;  // a hash of the dispatcher
  std::vector<fs::path> all_inputs = {};
};

// The files that one task leaves in the output folder.
class ResultFiles {
public:
  // `context` must outlive it.
  ResultFiles(const RunContext& context, NamedInput input);

  [[nodiscard]] const std::vector<fs::path>& paths() const { return paths_; }

  // Throws InputError if an input cannot be read, or a result cannot have its name.
  void check() const;

  // Whether running the task again would change nothing.
  bool are_current();

  // Call it before the task starts to read its inputs.
  void note_inputs();

  // Moves the outputs from the slot into place. The results of another operation are first moved to
  // a folder of their own, which it then returns.
  std::optional<fs::path> publish(const fs::path& slot);

private:
  [[nodiscard]] fs::path path_with(const std::string& ending) const;
  [[nodiscard]] bool inputs_have_changed() const;
  [[nodiscard]] std::uint64_t receipt_for(const std::vector<fs::path>& results) const;
  [[nodiscard]] std::vector<fs::path> earlier_results() const;
  [[nodiscard]] std::optional<std::string> other_operation(const fs::path& new_output) const;

  const RunContext* context_;
  NamedInput input_;
  std::vector<fs::path> paths_;
  std::vector<std::uint64_t> input_hashes_;
  std::vector<FileStamp> input_stamps_;  // taken just before the hashes
};

}  // namespace ebbwork::cli
