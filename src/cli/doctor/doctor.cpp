#include <algorithm>
#include <array>
#include <functional>
#include <nlohmann/json.hpp>

#include "src/base/text.h"
#include "src/cli/doctor/checks.h"
#include "src/cli/output.h"
#include "src/cli/places.h"

namespace ebbwork::cli {
namespace {

Checks run_checks(const sdk::Apps& apps, const CommonOptions& common) {
  const Places places = Places::of(common);
  const gpu::GpuList gpu_list = gpu::GpuList::of_this_machine();
  Checks checks;
  // One check that cannot be made does not cost the others.
  const auto attempt = [&checks](const char* topic, const std::function<void()>& check) {
    try {
      check();
    } catch (const std::exception& error) {
      if (std::ranges::count(checks, error.what(), &Check::finding) > 0) return;
      checks.push_back({topic, Check::Verdict::kFault, error.what()});
    }
  };
  attempt("machine", [&] { check_installation(checks); });
  attempt("opencl", [&] { check_opencl(gpu_list, checks); });
  if (places.offline) {
    attempt("permissions", [&] { check_state_dir(apps, *places.offline, checks); });
  }
  std::vector<std::size_t> of_other_clients;  // the checks of those in which ebbwork was not seen
  bool seen_anywhere = false;
  for (const fs::path& data_dir : places.data_dirs) {
    const std::size_t first = checks.size();
    bool seen = false;
    attempt("permissions", [&] {
      seen = check_client(apps, data_dir, gpu_list, checks);
      for (const fs::path& state_dir : protocol::client_state_dirs(data_dir)) {
        check_state_dir(apps, state_dir, checks);
      }
    });
    seen_anywhere |= seen;
    for (std::size_t i = first; i < checks.size() && !seen; ++i) of_other_clients.push_back(i);
  }
  // A package leaves a data directory even if the volunteer runs the client from another.
  for (const std::size_t i : of_other_clients) {
    if (seen_anywhere) checks[i].verdict = std::min(checks[i].verdict, Check::Verdict::kNote);
  }
  if (places.data_dirs.empty() && common.state_dir.empty()) {
    checks.push_back({"client", Check::Verdict::kNote, "no BOINC data directory was found",
                      "`ebbwork run` needs none. Otherwise install BOINC, or use --boinc-dir."});
  }
  return checks;
}

// The home folder has the user's name in it.
std::string for_strangers(std::string_view text) {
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

std::string_view name_of(Check::Verdict verdict) {
  // In the order of the enumeration.
  constexpr std::array kNames = {"ok", "note", "fault"};
  return kNames.at(static_cast<std::size_t>(verdict));
}

}  // namespace

int doctor(const sdk::Apps& apps, const CommonOptions& common) {
  const Checks checks = run_checks(apps, common);
  Json list = Json::array();
  std::string text;
  for (const Check& check : checks) {
    const std::string finding = for_strangers(check.finding);
    list.push_back({{"topic", check.topic},
                    {"verdict", name_of(check.verdict)},
                    {"finding", finding},
                    {"cure", check.cure}});
    text += fmt::format("{:6}{:13}{}\n", name_of(check.verdict), check.topic, finding);
    if (!check.cure.empty()) text += fmt::format("{:19}{}\n", "", check.cure);
  }
  const auto faults = std::ranges::count(checks, Check::Verdict::kFault, &Check::verdict);
  text +=
      faults == 0 ? "No faults.\n" : fmt::format("{} fault{}.\n", faults, faults == 1 ? "" : "s");
  common.json ? print_json({{"checks", list}, {"faults", faults}}) : print(text);
  return faults == 0 ? kExitDone : kExitFailed;
}

}  // namespace ebbwork::cli
