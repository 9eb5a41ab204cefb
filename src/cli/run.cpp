#include <fmt/format.h>

#include <set>

#include "src/cli/offline/input_list.h"
#include "src/cli/offline/task_queue.h"
#include "src/cli/rules/rule_file.h"
#include "src/gpu/gpu_list.h"
#include "src/platform/process.h"
#include "src/protocol/messages.h"
#include "src/protocol/rendezvous.h"

namespace ebbwork::cli {
namespace {

void require_writable_folder(const fs::path& folder) {
  std::error_code obstacle;
  fs::create_directories(folder, obstacle);
  if (obstacle) throw InputError(folder, "cannot create the folder: " + obstacle.message());
  obstacle = obstacle_to(folder, kToWrite);
  if (obstacle) throw InputError(folder, "cannot write there: " + obstacle.message());
}

std::set<int> gpus_to_use(const Arguments& args, const sdk::AppInfo& app) {
  if (args.gpus.empty()) return {};
  if (!app.uses_gpus) throw InputError("", fmt::format("{} cannot use a GPU", app.name));
  const gpu::GpuList gpu_list = gpu::GpuList::of_this_machine();
  std::set<int> numbers;
  for (const std::string& id : args.gpus) {
    const int number = gpu_list.usable(id, "--gpu");
    const std::optional<device::Gpu>& gpu = gpu_list.entries().at(number).device;
    if (gpu && app.needs_doubles && !gpu->has_doubles()) {
      fmt::print(stderr, "ebbwork: GPU {} is passed over: {}\n", number,
                 printable(gpu->lack_of_doubles()));
    } else {
      numbers.insert(number);
    }
  }
  return numbers;
}

std::vector<std::string> paths_to_run(const Arguments& args) {
  std::vector<std::string> paths = args.files;
  if (args.inputs_from)
    std::ranges::move(read_input_list(*args.inputs_from), std::back_inserter(paths));
  if (paths.empty()) throw InputError("", "input is required; see --help");
  return paths;
}

const sdk::App& app_to_run(const std::string& first, const Arguments& args) {
  const fs::path example = args.recursive
                               ? first_known_folder(first, args.apps, sdk::FileKind::kInput)
                               : fs::path(first);
  const sdk::App& app = app_for(example, args.apps, args.app);
  // The options may be meant for another app, and the default one's complaint would then mislead.
  if (args.app.empty() && args.apps.size() > 1 && !args.settings.empty() &&
      app_recognising(example, args.apps) == nullptr) {
    fmt::print(stderr,
               "ebbwork: {}: no app knows it by its name or contents, so {} gets it and the "
               "options; --app chooses another\n",
               printable(first), app.info().name);
  }
  return app;
}

}  // namespace

int run(const Arguments& args) {
  const sdk::Options settings = protocol::parse_settings(args.settings);
  const std::vector<std::string> paths = paths_to_run(args);
  const sdk::App& app = app_to_run(paths.front(), args);
  // This throws for a wrong EBBWORK_SIMD, which each dispatcher would otherwise fail on.
  device::Cpu::this_machine();
  RunContext context{.args = &args,
                     .app = &app,
                     .files = app.files(settings),
                     .rule_file = rules_for_run(args),
                     .build = hash_file(sibling_executable(protocol::kDispatcherName))};
  const std::set<int> gpus = gpus_to_use(args, app.info());
  if (args.threads == 0 && gpus.empty()) {
    throw InputError("", fmt::format("--threads 0 leaves nothing to run on{}",
                                     args.gpus.empty() ? " without --gpu" : ""));
  }
  require_writable_folder(args.output);
  require_writable_folder(args.offline_state_dir());
  const InputList inputs = list_inputs(paths, app, context.files, {args.recursive, args.output});
  for (const NamedInput& input : inputs.tasks)
    std::ranges::copy(input.paths, std::back_inserter(context.all_inputs));
  return run_tasks(context, inputs, gpus);
}

}  // namespace ebbwork::cli
