#include "src/cli/offline/results.h"

#include <fmt/format.h>

#include "src/base/lists.h"
#include "src/cli/offline/receipts.h"
#include "src/protocol/messages.h"

namespace ebbwork::cli {
namespace {

// Such as "linalg,op=inverse". It is fit to be the name of a folder.
std::string operation_of(const RunContext& context) {
  std::string name = context.app->info().name;
  for (const auto& [key, value] : protocol::parse_settings(context.args->settings))
    name += fmt::format(",{}={}", key, value);
  const std::string plain = replace_all(printable(name), "/", "_").substr(0, 100);
  return plain == name ? name : fmt::format("{},{:016x}", plain, hash_of(bytes_of(name)));
}

}  // namespace

ResultFiles::ResultFiles(const RunContext& context, NamedInput input)
    : context_(&context), input_(std::move(input)) {
  for (const std::string& output : context.files.outputs)
    paths_.push_back(path_with(sdk::result_ending(context.app->info(), output)));
}

fs::path ResultFiles::path_with(const std::string& ending) const {
  const std::string name = input_.name + '.' + ending;
  const std::string& folder = context_->args->output;
  return folder == "." ? fs::path(name) : fs::path(folder) / name;
}

void ResultFiles::check() const {
  for (const fs::path& input : input_.paths) open_input(input);
  const std::size_t limit = longest_name_in(context_->args->output);
  for (const fs::path& result : paths_) {
    if (const std::size_t length = result.filename().native().size(); length > limit) {
      throw InputError(input_.paths.front(),
                       fmt::format("its name is too long: a result's would have {} bytes, and a "
                                   "file's may have {}; rename it",
                                   length, limit));
    }
  }
  if (fs::is_directory(paths_.front()))
    throw InputError(paths_.front(), "a folder has the result's name");
}

bool ResultFiles::inputs_have_changed() const {
  return transformed(input_.paths, FileStamp::of) != input_stamps_;
}

void ResultFiles::note_inputs() {
  if (!inputs_have_changed()) return;
  input_stamps_ = transformed(input_.paths, FileStamp::of);
  input_hashes_ = transformed(input_.paths, hash_file);
}

bool ResultFiles::are_current() {
  if (!fs::exists(paths_.front())) return false;
  note_inputs();
  const std::uint64_t receipt = receipt_for(paths_);
  return label_of(paths_.front()).value_or(ResultLabel()).receipt == receipt ||
         has_receipt(context_->args->offline_state_dir(), receipt);
}

std::uint64_t ResultFiles::receipt_for(const std::vector<fs::path>& results) const {
  const std::vector<std::uint64_t> hashes = transformed(results, [](const fs::path& result) {
    return fs::is_regular_file(result) ? hash_file(result) : 0;
  });
  return hash_of(encode(context_->build, context_->app->info().name, context_->args->settings,
                        input_hashes_, hashes));
}

// They include what only other options write. Without a first result beside it, a file with such a
// name is the user's own.
std::vector<fs::path> ResultFiles::earlier_results() const {
  std::vector<fs::path> results;
  if (!fs::exists(paths_.front())) return results;
  for (const std::string& ending : all_result_endings(context_->app->info(), context_->files)) {
    const fs::path path = path_with(ending);
    std::error_code ignored;
    const auto is_it = [&](const fs::path& input) { return fs::equivalent(input, path, ignored); };
    if (fs::is_regular_file(path, ignored) &&
        (contains(paths_, path) || std::ranges::none_of(context_->all_inputs, is_it))) {
      results.push_back(path);
    }
  }
  return results;
}

// A result without a label may be of any operation, unless the app is run without options.
std::optional<std::string> ResultFiles::other_operation(const fs::path& new_output) const {
  const fs::path& result = paths_.front();
  if (!fs::is_regular_file(result)) return std::nullopt;
  if (const std::optional<ResultLabel> label = label_of(result)) {
    if (label->operation == operation_of(*context_)) return std::nullopt;
    return label->operation;
  }
  if (context_->args->settings.empty()) return std::nullopt;
  const std::uint64_t hash = hash_file(result);
  if (hash == hash_file(new_output)) return std::nullopt;
  return fmt::format("unknown,{:016x}", hash);
}

std::optional<fs::path> ResultFiles::publish(const fs::path& slot) {
  const std::vector<fs::path> outputs = transformed(
      context_->files.outputs, [&slot](const std::string& name) { return slot / name; });
  std::optional<fs::path> kept_in;
  if (const std::optional<std::string> other = other_operation(outputs.front())) {
    kept_in = fs::path(context_->args->output) / kReplacedFolder / *other /
              fs::path(input_.name).parent_path();
    make_folder(*kept_in);
  }
  // The first result goes last, as the others are known by it.
  std::vector<fs::path> earlier = earlier_results();
  std::ranges::stable_partition(earlier,
                                [this](const fs::path& path) { return path != paths_.front(); });
  for (const fs::path& path : earlier) {
    if (kept_in) {
      rename_durably(path, *kept_in / path.filename());
    } else if (!contains(paths_, path)) {
      fs::remove(path);
    }
  }

  // If an input has changed since it was hashed, there is no telling which contents were read.
  const std::uint64_t receipt = inputs_have_changed() ? 0 : receipt_for(outputs);
  make_folder(fs::absolute(paths_.front()).parent_path());
  attach_label({receipt, operation_of(*context_)}, outputs.front(), paths_.front());
  for (std::size_t i = 0; i < outputs.size(); ++i) rename_durably(outputs[i], paths_[i]);
  if (receipt != 0) keep_receipt(context_->args->offline_state_dir(), receipt);
  return kept_in;
}

}  // namespace ebbwork::cli
