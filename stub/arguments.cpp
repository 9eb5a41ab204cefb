#include "stub/arguments.h"

#include <functional>
#include <map>

#include "src/base/text.h"

namespace ebbwork::stub {
namespace {

double parse_threads(std::string_view text) {
  const double threads = parse_number(text).value_or(0);
  if (threads <= 0 || threads > protocol::kMostCpus) {
    throw InputError("", fmt::format("--nthreads is {}, expected a number above 0 and up to {}",
                                     excerpt(text), protocol::kMostCpus));
  }
  return threads;
}

int parse_device(std::string_view flag, std::string_view text) {
  const double device = parse_number(text).value_or(-1);
  if (device < 0 || device > 1024) {
    throw InputError("", fmt::format("{} is {}, expected a GPU's number", flag, excerpt(text)));
  }
  return static_cast<int>(device);
}

}  // namespace

Arguments parse_arguments(std::span<const std::string_view> words) {
  Arguments arguments;
  std::vector<std::string> settings;
  std::size_t i = 0;
  const auto value = [&] {
    if (++i == words.size()) throw InputError("", fmt::format("{} needs a value", words.back()));
    return words[i];
  };
  const std::map<std::string_view, std::function<void()>> flags = {
      {"--app", [&] { arguments.app = value(); }},
      {"--task", [&] { arguments.task = value(); }},
      {"--nthreads", [&] { arguments.threads = parse_threads(value()); }},
      {"--device", [&] { arguments.device = parse_device("--device", value()); }},
      {"--gpu",
       [&] { arguments.gpus.push_back({.type = {}, .number = parse_device("--gpu", value())}); }},
      {"--set", [&] { settings.emplace_back(value()); }},
      {"--state-dir", [&] { arguments.state_dir = value(); }},
      {"--rules", [&] { arguments.rule_file = std::filesystem::absolute(value()); }},
      {"--supervised", [&] { arguments.supervised = true; }},
      {"--help", [&] { arguments.help = true; }},
      {"--version", [&] { arguments.version = true; }},
      {"--optimization",
       [&] {
         if (i + 1 < words.size() && parse_number(words[i + 1])) ++i;
       }},
      {"-standalone", [] {}},
      {"--standalone", [] {}},
  };
  for (; i < words.size(); ++i) {
    if (flags.contains(words[i])) {
      flags.at(words[i])();
    } else {
      arguments.unknown.emplace_back(words[i]);
    }
  }
  arguments.options = protocol::parse_settings(settings);
  return arguments;
}

std::string_view usage() {
  return R"(Usage: ebbwork-stub [OPTIONS]

Hands the task in the current folder to the dispatcher, and waits for it.
Without a BOINC client it runs standalone: work_unit.sah gives result.sah.

  --app NAME       The app to run; by default the one that BOINC names, or the first
  --task NAME      The task's name in the log
  --nthreads N     The CPUs to use; 1 by default. Under a client, at most those granted
  --device N       The GPU granted, if init_data.xml names none
  --gpu N          Without a client: a GPU from `ebbwork devices`, and no CPU unless --nthreads
  -standalone      Accepted for SETI@home's tools; changes nothing
  --optimization N Accepted as by Asteroids@home's own app; the planner chooses the kernels
  --set KEY=VALUE  An option for the app
  --rules FILE     The rule file, in place of the state directory's
  --state-dir DIR  Where the dispatcher's socket, rules and log are
  --version, --help
)";
}

}  // namespace ebbwork::stub
