#include "src/cli/check_gpu/report.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "src/base/lists.h"
#include "src/base/version.h"
#include "src/device/cpu.h"
#include "src/gpu/messages.h"
#include "src/platform/system.h"

namespace ebbwork::cli {
namespace {

std::string made_public(std::string message, const GpuReport& report) {
  for (const std::string& folder : report.private_folders) {
    if (folder.size() > 1) message = replace_all(message, folder, "...");
  }
  return message;
}

std::string machine_line() {
  const device::Cpu cpu = device::Cpu::this_machine();
  return fmt::format("{}, {}, {}", cpu.model, count_of(device::usable_cores(), "core"),
                     device::name_of(cpu.targets.front()));
}

sdk::Summary variants_table(const GpuReport& report) {
  struct Family {
    double problems = 0;
    std::set<std::string> passed;
    std::set<std::string> winners;
  };
  std::map<std::string_view, Family> families;
  for (const auto& [key, plan] : report.wisdom.plans()) {
    if (key.device != report.gpu.identity() || key.problem == gpu::kLanesProblem) continue;
    Family& family = families[planner::family_of(key.problem)];
    ++family.problems;
    family.winners.insert(plan.winner);
    for (const auto& [name, trial] : plan.trials) {
      if (!report.wisdom.is_rejected(key.device, key.problem, name, trial.revision))
        family.passed.insert(name);
    }
  }
  sdk::Summary table{.columns = {{"family"}, {"problems"}, {"variants passed"}, {"fastest"}},
                     .rows = {}};
  for (const auto& [name, family] : families) {
    table.rows.push_back({std::string(name), family.problems,
                          static_cast<double>(family.passed.size()),
                          fmt::to_string(fmt::join(family.winners, " "))});
  }
  return table;
}

sdk::Summary rejections_table(const GpuReport& report) {
  sdk::Summary table{.columns = {{"problem"}, {"variant"}, {"reason"}}, .rows = {}};
  for (const auto& [key, rejection] : report.wisdom.rejections_for(report.gpu.identity())) {
    table.rows.push_back({key.problem, key.variant, made_public(rejection.reason, report)});
  }
  return table;
}

std::string outcome_of(const SampleResult& sample) {
  if (sample.failure) return "FAILED";
  return sample.speed_up ? fmt::format("{:.3g} times as fast as one core", *sample.speed_up)
                         : "right";
}

// The kernels that took a twentieth of the time or more, the slowest first.
std::string kernel_shares(const protocol::GpuUse& use) {
  std::multimap<double, std::string_view, std::greater<>> by_time;
  double total = 0;
  for (const auto& [name, seconds] : use.kernel_seconds)
    total += by_time.emplace(seconds, name)->first;
  std::vector<std::string> shares;
  for (const auto& [seconds, name] : by_time) {
    if (seconds > total / 20)
      shares.push_back(fmt::format("{} {:.0f}%", name, 100 * seconds / total));
  }
  return fmt::to_string(fmt::join(shares, ", "));
}

std::vector<std::string> all_failures(const GpuReport& report) {
  std::vector<std::string> all = report.failures;
  for (const SampleResult& sample : report.samples) {
    if (sample.failure)
      all.push_back(fmt::format("{}, {}: {}", sample.app, sample.name, *sample.failure));
  }
  return transformed(all, [&](const std::string& one) { return made_public(one, report); });
}

std::string section(std::string_view heading, const std::string& body) {
  return body.empty() ? "" : fmt::format("\n{}\n{}", heading, body);
}

std::string indented(const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += fmt::format("  {}\n", printable(line));
  return text;
}

}  // namespace

bool GpuReport::passed() const {
  return all_failures(*this).empty();
}

std::string GpuReport::text() const {
  sdk::Summary table{.columns = {{"app"}, {"sample"}, {"outcome"}, {"longest launch, ms", 1}},
                     .rows = {}};
  std::vector<std::string> shares;
  for (const SampleResult& sample : samples) {
    table.rows.push_back(
        {sample.app, sample.name, outcome_of(sample), 1000 * sample.use.longest_launch_s});
    if (sample.speed_up)
      shares.push_back(fmt::format("{}: {}", sample.app, kernel_shares(sample.use)));
  }
  return fmt::format(
             "ebbwork {} on {}\nCPU: {}\nGPU {}: {}{}\n  Driver: {} {}\n"
             "  {} compute units at {} MHz, {} MiB, {} KiB of local memory, work-groups of up to "
             "{}\n",
             version(), describe_system(), printable(machine_line()), number, gpu.name,
             gpu.is_cpu ? " (the CPU, through OpenCL)" : "", gpu.platform, gpu.driver,
             gpu.compute_units, gpu.clock_mhz, gpu.memory_bytes >> 20, gpu.local_bytes >> 10,
             gpu.most_items) +
         section("Kernels", format_table(variants_table(*this))) +
         section("Rejected variants, which will not be used",
                 format_table(rejections_table(*this))) +
         section("Samples", format_table(table)) +
         section("Where the GPU's time went", indented(shares)) +
         section("Skipped", indented(skipped)) +
         section("Other GPUs and drivers, which were not checked",
                 made_public(indented(other_gpus), *this)) +
         section("Failures", indented(all_failures(*this))) +
         fmt::format("\nThe check has {}, in {}.{}\n", passed() ? "passed" : "FAILED",
                     format_duration(elapsed),
                     gpu.is_cpu ? " Its device was the CPU, and not a real GPU." : "");
}

Json GpuReport::json() const {
  const auto sample_json = [this](const SampleResult& sample) -> Json {
    return {{"app", sample.app},
            {"sample", sample.name},
            {"failure", sample.failure ? Json(made_public(*sample.failure, *this)) : Json()},
            {"over_one_core", or_null(sample.speed_up)},
            {"longest_launch_s", sample.use.longest_launch_s},
            {"kernels_s", sample.use.kernel_seconds}};
  };
  return {{"version", version()},
          {"system", describe_system()},
          {"cpu", machine_line()},
          {"gpu",
           {{"number", number},
            {"name", gpu.name},
            {"platform", gpu.platform},
            {"driver", gpu.driver},
            {"is_cpu", gpu.is_cpu}}},
          {"families", table_json(variants_table(*this))},
          {"rejections", table_json(rejections_table(*this))},
          {"samples", transformed(samples, sample_json)},
          {"skipped", skipped},
          {"failures", all_failures(*this)},
          {"passed", passed()},
          {"elapsed_s", elapsed.count()}};
}

}  // namespace ebbwork::cli
