#include <algorithm>
#include <array>
#include <functional>

#include "src/base/lists.h"
#include "src/base/text.h"
#include "src/cli/doctor/checks.h"
#include "src/cli/output.h"
#include "src/cli/places.h"

namespace ebbwork::cli {
namespace {

Checks run_checks(const Arguments& args) {
  const std::vector<fs::path> data_dirs = chosen_data_dirs(args);
  const gpu::GpuList gpu_list = gpu::GpuList::of_this_machine();
  Checks checks;
  // If one check cannot be made, the others still are.
  const auto attempt = [&checks](const char* topic, const std::function<void()>& check) {
    try {
      check();
    } catch (const std::exception& error) {
      if (!contains(checks, error.what(), &Check::finding))
        checks.push_back({topic, Check::kFault, error.what()});
    }
  };
  attempt("machine", [&] { check_installation(checks); });
  attempt("opencl", [&] { check_opencl(gpu_list, checks); });
  if (is_meant_offline(args)) {
    attempt("permissions", [&] { check_state_dir(args.apps, args.offline_state_dir(), checks); });
  }
  std::vector<std::size_t> of_other_clients;  // the checks of the clients that lack ebbwork
  bool seen_anywhere = false;
  for (const fs::path& data_dir : data_dirs) {
    const std::size_t first = checks.size();
    bool seen = false;
    attempt("permissions", [&] {
      seen = check_client(args.apps, data_dir, gpu_list, checks);
      for (const fs::path& state_dir : protocol::client_state_dirs(data_dir)) {
        check_state_dir(args.apps, state_dir, checks);
      }
    });
    // A user who may not look has been told so above.
    if (obstacle_to(protocol::machine_state_dir(data_dir), kToRun) != std::errc::permission_denied)
      attempt("governor", [&] { seen |= check_governor(args.apps, data_dir, checks); });
    seen_anywhere |= seen;
    for (std::size_t i = first; i < checks.size() && !seen; ++i) of_other_clients.push_back(i);
  }
  // A package leaves a data directory even if the volunteer runs the client from another. So if one
  // client has ebbwork, the faults of those without it are only notes.
  for (const std::size_t i : of_other_clients) {
    if (seen_anywhere) checks[i].verdict = std::min(checks[i].verdict, Check::kNote);
  }
  if (data_dirs.empty() && args.state_dir.empty()) {
    checks.push_back({"client", Check::kNote, "no BOINC data directory was found",
                      "`ebbwork run` needs none. Otherwise install BOINC, or use --boinc-dir."});
  }
  return checks;
}

// People paste the findings into forums, and the home folder has their name in it.
std::string with_home_hidden(std::string_view text) {
  std::string shown = printable(text);
  std::error_code ignored;
  for (const fs::path& path : {fs::canonical(home_dir(), ignored), home_dir()}) {
    const std::string home = (path / "").lexically_normal().parent_path();
    for (std::size_t at = 0; home.size() > 1 && (at = shown.find(home, at)) != std::string::npos;
         ++at) {
      const char next = shown[at + home.size()];
      if (!is_letter(next) && !is_digit(next)) shown.replace(at, home.size(), "~");
    }
  }
  return shown;
}

}  // namespace

int doctor(const Arguments& args) {
  const Checks checks = run_checks(args);
  // These are in the order of the enumeration.
  constexpr std::array kVerdicts = {"ok", "note", "fault"};
  Json list = Json::array();
  std::string text;
  for (const Check& check : checks) {
    const std::string finding = with_home_hidden(check.finding);
    list.push_back({{"topic", check.topic},
                    {"verdict", kVerdicts.at(check.verdict)},
                    {"finding", finding},
                    {"cure", check.cure}});
    text += fmt::format("{:6}{:13}{}\n", kVerdicts.at(check.verdict), check.topic, finding);
    if (!check.cure.empty()) text += fmt::format("{:19}{}\n", "", check.cure);
  }
  const auto faults = std::ranges::count(checks, Check::kFault, &Check::verdict);
  print_either(args, {{"checks", list}, {"faults", faults}},
               text + (faults == 0 ? "No faults" : count_of(faults, "fault")) + ".\n");
  return faults == 0 ? kExitDone : kExitFailed;
}

}  // namespace ebbwork::cli
