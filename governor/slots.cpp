#include "governor/slots.h"

#include <algorithm>

#include "rules/stored.h"
#include "src/base/lookup.h"
#include "src/base/text.h"
#include "src/platform/kernel_files.h"
#include "src/protocol/rendezvous.h"
#include "src/protocol/state_dir.h"

namespace ebbwork::governor {
namespace {

// Preferences and rule files can change while a task runs, and a project can revise an app's speed.
constexpr Seconds kFactsLifetime{30};
constexpr Seconds kAppsLifetime = std::chrono::minutes(10);

// The client writes its state file a little after it has learnt of an app.
constexpr Seconds kRetryInterval{3};

// A slot's init_data.xml. It also holds the account key, so only the fields below are kept.
class InitData {
public:
  explicit InitData(const fs::path& slot) {
    const std::string text = read_text(slot / "init_data.xml", 1 << 20);
    // The project's preferences come first and may have any tags, so the last of a name counts.
    for (const std::string_view line : split(text, "\n")) {
      const auto [tag, value] = protocol::ClientField(line);
      if (tag == "<app_file>") files_ += to_lower(value) + '\n';
      if (std::ranges::find(kTags, tag) != kTags.end()) fields_[std::string(tag)] = value;
    }
  }

  [[nodiscard]] std::string text(const std::string& tag) const {
    return lookup(fields_, tag).value_or("");
  }
  [[nodiscard]] double number(const std::string& tag) const {
    return parse_number(text(tag)).value_or(0);
  }
  [[nodiscard]] int whole_number(const std::string& tag) const {
    return static_cast<int>(std::clamp(number(tag), -1.0, 1e9));
  }
  [[nodiscard]] bool has_file(std::string_view part_of_name) const {
    return files_.find(part_of_name) != std::string::npos;
  }

private:
  static constexpr auto kTags = std::to_array<std::string_view>(
      {"<app_name>", "<project_dir>", "<result_name>", "<client_pid>", "<gpu_type>",
       "<gpu_device_num>", "<gpu_opencl_dev_index>", "<gpu_usage>", "<ncpus>", "<rsc_fpops_bound>",
       "<leave_apps_in_memory>"});

  protocol::ClientRecord fields_;
  std::string files_;  // the names of the app's own, in lower case
};

// The work of such a task is done by processes that a service has started, and not the task.
bool is_in_machine_or_container(const ClientTask& task, const InitData& init) {
  return std::ranges::any_of(split("vbox docker podman", " "), [&](std::string_view word) {
    return to_lower(task.plan_class).find(word) != std::string::npos ||
           init.has_file(fmt::format("{}wrapper", word)) ||
           init.has_file(fmt::format("{}_wrapper", word));
  });
}

// An app that uses CUDA needs no OpenCL driver. Its card is then known only if there is just one.
std::optional<int> number_of_gpu(const InitData& init, const gpu::GpuList& list) {
  const protocol::GpuShare share{init.text("<gpu_type>"), init.whole_number("<gpu_device_num>"),
                                 init.whole_number("<gpu_opencl_dev_index>")};
  if (init.number("<gpu_usage>") > 1) return std::nullopt;
  if (const std::optional<int> number = list.number_of(share)) return number;
  const auto is_of_vendor = [&share](const gpu::GpuList::Entry& entry) {
    return entry.card && entry.card->boinc_type() == share.type;
  };
  if (std::ranges::count_if(list.entries(), is_of_vendor) != 1) return std::nullopt;
  return std::ranges::find_if(list.entries(), is_of_vendor) - list.entries().begin();
}

}  // namespace

void Slots::add_facts(std::vector<ClientTask>& tasks, Instant time) {
  decltype(entries_) current;
  for (ClientTask& task : tasks) {
    current.insert(entries_.extract(task.id));
    Entry& entry = current[task.id];
    if (!entry.facts || entry.pid != task.pid || time >= entry.expiry) {
      // The client may be writing the file again just now, so a failure keeps what is known.
      if (Entry latest = read(task, time); latest.facts) entry = std::move(latest);
    }
    task.facts = entry.facts;
  }
  entries_ = std::move(current);
  std::erase_if(tasks, [](const ClientTask& task) { return !task.facts; });
}

Slots::Entry Slots::read(const ClientTask& task, Instant time) {
  TaskFacts facts;
  facts.slot = data_dir_ / "slots" / std::to_string(task.slot);
  const InitData init(facts.slot);
  if (init.text("<result_name>") != task.name || init.text("<leave_apps_in_memory>").empty())
    return {};
  facts.app = {init.text("<app_name>"), fs::path(init.text("<project_dir>")).filename()};
  facts.client = init.whole_number("<client_pid>");
  facts.cpus = init.number("<ncpus>");
  facts.is_ebbworks = init.has_file(protocol::kStubName);
  facts.has_own_rules = facts.is_ebbworks && rules::has_own_rules(protocol::client_state_dir(
                                                 data_dir_, facts.app.project));
  facts.is_in_machine_or_container = is_in_machine_or_container(task, init);
  facts.stays_in_memory = init.number("<leave_apps_in_memory>") != 0;

  facts.uses_gpu = init.number("<gpu_usage>") > 0;
  const gpu::GpuList* const gpus = facts.uses_gpu ? gpu_list() : nullptr;
  if (gpus != nullptr) facts.gpu = number_of_gpu(init, *gpus);

  const protocol::ClientApp* const app = find_app(facts.app, task, time);
  if (app != nullptr) {
    facts.app.project_name = app->project_name;
    facts.is_cpu_intensive = app->is_cpu_intensive;
    facts.time_limit =
        protocol::time_limit_of(init.number("<rsc_fpops_bound>"),
                                std::max(app->flops.at({task.version, task.plan_class}), 1.0));
  }
  const bool is_complete = app != nullptr && (gpus != nullptr || !facts.uses_gpu);
  return {task.pid, std::make_shared<TaskFacts>(std::move(facts)),
          is_complete ? time + kFactsLifetime : time};
}

// Returns null unless the state file has the task's version of the app.
const protocol::ClientApp* Slots::find_app(const rules::App& app, const ClientTask& task,
                                           Instant time) {
  const auto find = [&]() -> const protocol::ClientApp* {
    const auto found = std::ranges::find_if(apps_, [&](const protocol::ClientApp& one) {
      return one.name == app.name && one.project == app.project &&
             one.flops.contains({task.version, task.plan_class});
    });
    return found != apps_.end() ? &*found : nullptr;
  };
  if (time >= apps_read_ + (find() != nullptr ? kAppsLifetime : kRetryInterval)) {
    apps_ = protocol::client_apps(data_dir_);
    apps_read_ = time;
  }
  return find();
}

// Drivers can take many seconds to answer. It returns null until they have.
const gpu::GpuList* Slots::gpu_list() {
  if (!gpu_list_.valid())
    gpu_list_ = std::async(std::launch::async, [] { return gpu::GpuList::of_this_machine(); });
  return gpu_list_.wait_for(Seconds(0)) == std::future_status::ready ? &gpu_list_.get() : nullptr;
}

}  // namespace ebbwork::governor
