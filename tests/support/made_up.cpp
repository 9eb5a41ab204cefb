#include "tests/support/made_up.h"

#include <algorithm>
#include <fstream>

#include "rules/sensors/assumptions.h"
#include "src/base/text.h"

namespace ebbwork::test {
namespace {

class NoSensors : public rules::Sensors {
public:
  double read(const rules::SensorInfo& /*sensor*/, std::optional<int> /*gpu*/) override {
    return rules::kUnknown;
  }
  double running(const std::string& /*pattern*/) override { return 0; }
};

}  // namespace

rules::Compiled compile_text(std::string_view text, Texts others) {
  others["test.rules"] = text;
  return rules::compile("test.rules", {"multibeam", "primes"}, [&others](const fs::path& path) {
    if (!others.contains(path)) throw InputError(path, "there is no such file");
    const ByteView bytes = bytes_of(others[path]);
    return Bytes(bytes.begin(), bytes.end());
  });
}

Trial::Trial(std::string_view text, Texts others)
    : interpreter_(compile_text(text, std::move(others)).program) {}

rules::RuleResult Trial::result(std::string_view assumptions, double time_s) {
  NoSensors none;
  rules::Assumptions sensors(none);
  for (const std::string_view assumption : split(assumptions, " ")) sensors.add(assumption);
  return interpreter_.evaluate(sensors, Instant(Seconds(time_s)));
}

MadeUpRoot::MadeUpRoot() {
  run(1, {.comm = "init", .cmdline = "/sbin/init", .parent = 0});
  run(2, {.comm = "kthreadd", .flags = 0x00208040, .parent = 0});
}

void MadeUpRoot::put(std::string_view folder, const Texts& files) const {
  make_folder(scratch_ / folder);
  for (const auto& [name, text] : files) write_text(scratch_ / folder / name, text + '\n');
}

void MadeUpRoot::run(int pid, const Process& process) {
  const std::string folder = fmt::format("proc/{}", pid);
  put(folder,
      {{"stat",
        fmt::format("{} ({}) {} {} 1 1 0 -1 {} {} 0 0 0 {} 0 {} 0 20 0 1 0 500 0 0 0 0 0 0 0 0 "
                    "0 0 0 0 0 0 0 {} 0 0 {} 0 0 0 0 0 0 0 0 0 0 0",
                    pid, process.comm, process.state, process.parent, process.flags, ++faults_,
                    process.cpu_ticks, process.reaped_ticks, process.exit_signal,
                    process.policy)}});
  std::string cmdline = process.cmdline + '|';
  std::ranges::replace(cmdline, '|', '\0');
  write_text(scratch_ / folder / "cmdline", cmdline);
  last_pid_ = std::max(last_pid_, pid);
  put("proc", {{"loadavg", fmt::format("0.00 0.01 0.05 1/90 {}", last_pid_)}});
}

void MadeUpRoot::end(int pid) const {
  fs::remove_all(scratch_ / fmt::format("proc/{}", pid));
}

void write_text(const fs::path& path, std::string_view text) {
  std::ofstream(path, std::ios::binary) << text;
}

}  // namespace ebbwork::test
