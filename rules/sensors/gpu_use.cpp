#include "rules/sensors/gpu_use.h"

#include <set>
#include <utility>

#include "src/base/lookup.h"
#include "src/platform/kernel_files.h"

namespace ebbwork::rules {

GpuFiles::GpuFiles(const std::string& proc, ProcessId pid) {
  const fs::path folder = fs::path(proc) / std::to_string(pid);
  for (const fs::path& descriptor : entries_of(folder / "fd")) {
    std::error_code gone;
    const std::string device = fs::read_symlink(descriptor, gone);
    has_nvidia_gpu |= device.starts_with("/dev/nvidia") && device.find_first_of("0123456789") == 11;
    if (device.starts_with("/dev/dri/")) infos.push_back(folder / "fdinfo" / descriptor.filename());
  }
}

std::map<std::string, Seconds> GpuFiles::busy_times() const {
  std::map<std::string, Seconds> times;
  // Several descriptors may stand for one client of a driver.
  std::set<std::pair<std::string, std::string>> clients;
  for (const fs::path& file : infos) {
    const std::string info = read_text(file);
    const std::string address(word_after("drm-pdev:", info, " \t\n"));
    double busiest_ns = 0;
    for (const std::string_view line : split(info, "\n")) {
      const std::vector<std::string_view> words = split(line, " \t");
      if (line.starts_with("drm-engine-") && words.size() == 3 && words[2] == "ns") {
        busiest_ns = highest(busiest_ns, to_number(words[1]));
      }
    }
    if (clients.emplace(address, word_after("drm-client-id:", info, " \t\n")).second)
      times[address] += Seconds(busiest_ns / 1e9);
  }
  return times;
}

void GpuUse::update(Instant time) {
  if (time == time_) return;
  const bool is_first = time_ == Instant::min();
  const Seconds elapsed = time - std::exchange(time_, time);
  processes_.refresh(time);
  loads_.clear();
  decltype(users_) alive;
  processes_.for_each_program([&](ProcessId pid, const ProcessStat& stat, bool in_background) {
    auto known_user = users_.extract({pid, stat.start_ticks});
    // Most programs open a GPU as they start, so a new one is looked at often.
    constexpr Seconds kOldAge{120};
    User& user =
        known_user
            ? alive.insert(std::move(known_user)).position->second
            : alive.try_emplace({pid, stat.start_ticks}, User{{}, is_first ? time - kOldAge : time})
                  .first->second;
    if (time >= user.next_look) {
      user.files = GpuFiles(proc_, pid);
      user.next_look = time + std::min(time - user.first_seen, kOldAge) / 4;
    }
    for (const auto& [address, busy] : user.files.busy_times()) {
      // A counter may dip, and then catches up.
      Seconds& before = user.busy_times.try_emplace(address, busy).first->second;
      const Seconds more = std::max(busy - before, Seconds());
      before += more;
      double& load = in_background ? loads_[address].background : loads_[address].others;
      load = total(load, 100 * more / elapsed);
    }
  });
  users_ = std::move(alive);
}

GpuUse::Load GpuUse::load_on(const std::string& address) const {
  return lookup(loads_, address).value_or(Load());
}

bool GpuUse::is_background(ProcessId pid) const {
  return processes_.is_background(pid);
}

}  // namespace ebbwork::rules
