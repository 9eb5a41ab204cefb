// Rule files and machines that tests make up.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "rules/language/compiler.h"
#include "rules/language/interpreter.h"
#include "tests/support/scratch.h"

namespace ebbwork::test {

using Texts = std::map<std::string, std::string>;

// Compiles the text as "test.rules", for the apps multibeam and primes, with `others` in its
// folder.
rules::Compiled compile_text(std::string_view text, Texts others = {});

// A rule file on a machine that has no sensors and runs no programs, but for those assumed.
class Trial {
public:
  explicit Trial(std::string_view text, Texts others = {});

  // `assumptions` are those of `rules explain --assume`, separated by spaces.
  rules::RuleResult result(std::string_view assumptions = "", double time_s = 0);
  rules::Limits limits(std::string_view assumptions = "", double time_s = 0) {
    return result(assumptions, time_s).limits;
  }
  double throttle(std::string_view assumptions = "", double time_s = 0) {
    return limits(assumptions, time_s).of_app("multibeam").throttle_percent.value;
  }

private:
  rules::Interpreter interpreter_;
};

// A folder to stand in for /, with proc, sys and dev.
class MadeUpRoot {
public:
  struct Process {
    std::string comm;
    std::string cmdline = {};  // with | between the arguments
    char state = 'S';
    int cpu_ticks = 0;
    int policy = 0;
    int flags = 0;
    int exit_signal = 17;
    int parent = 1;
    int reaped_ticks = 0;
  };

  // It starts with the processes 1 and 2, and a proc/loadavg that names the last of them.
  MadeUpRoot();

  [[nodiscard]] fs::path operator/(std::string_view name) const { return scratch_ / name; }

  // Writes each file of a folder, with a line end as the kernel does.
  void put(std::string_view folder, const Texts& files) const;

  // Starts a process, or changes it as an exec does.
  void run(int pid, const Process& process);
  void end(int pid) const;

private:
  Scratch scratch_;
  int last_pid_ = 0;
  int faults_ = 0;
};

void write_text(const fs::path& path, std::string_view text);

}  // namespace ebbwork::test
