#include "src/planner/wisdom_file.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "src/base/error.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/planner/json_limits.h"
#include "src/platform/bundled_files.h"
#include "src/platform/memory.h"

namespace ebbwork::planner {
namespace {

// The ordered kind takes quadratic time to read a large object.
using Json = nlohmann::json;
using OrderedJson = nlohmann::ordered_json;

constexpr std::string_view kFormat = "ebbwork wisdom";
constexpr int kFormatVersion = 1;

// A later version of ebbwork has written the file, so it must not be treated as damaged.
class NewerFormat : public InputError {
public:
  using InputError::InputError;
};

OrderedJson plan_json(const PlanKey& key, const Plan& plan) {
  OrderedJson variants = OrderedJson::object();
  for (const auto& [name, trial] : plan.trials) {
    OrderedJson& entry = variants[name] = {{"revision", trial.revision}};
    if (trial.time) entry["seconds"] = trial.time->count();
  }
  return {{"device", key.device},
          {"problem", key.problem},
          {"workers", key.workers},
          {"effort", effort_names()[static_cast<std::size_t>(plan.effort)]},
          {"made_us", plan.made},
          {"winner", plan.winner},
          {"checked_on", plan.checked_on},
          {"variants", variants}};
}

OrderedJson rejection_json(const RejectionKey& key, const Rejection& rejection) {
  return {{"device", key.device},      {"problem", key.problem},    {"variant", key.variant},
          {"revision", key.revision},  {"made_us", rejection.made}, {"checked_on", key.host},
          {"reason", rejection.reason}};
}

// It writes one record on each line, which suits both people and diff.
template <class Records, class ToJson>
std::string list_of(const Records& records, ToJson to_json) {
  std::string text;
  for (const auto& [key, record] : records) {
    text += text.empty() ? "\n" : ",\n";
    text += to_json(key, record).dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  return fmt::format("[{}\n]", text);
}

// The time is capped, so that a later time can always be made from it.
std::int64_t time_in(const Json& json) {
  constexpr std::uint64_t kLatest = std::uint64_t{1} << 62;
  if (!json.at("made_us").is_number_unsigned()) throw Error("made_us is not a whole number");
  return static_cast<std::int64_t>(std::min(json.at("made_us").get<std::uint64_t>(), kLatest));
}

int count_in(const Json& json, const char* field) {
  const Json& value = json.at(field);
  if (!value.is_number_unsigned() || value > 1'000'000)
    throw Error(fmt::format("{} is out of range", field));
  return value.get<int>();
}

void add_plan(const Json& json, Wisdom& wisdom) {
  const auto effort = std::ranges::find(effort_names(), json.at("effort").get<std::string>());
  if (effort == effort_names().end()) throw Error("there is no such effort");
  Plan plan{json.at("winner"),
            static_cast<Effort>(effort - effort_names().begin()),
            time_in(json),
            json.value("checked_on", ""),
            {}};
  for (const auto& [name, entry] : json.at("variants").items()) {
    TrialResult& trial = plan.trials[name] = {count_in(entry, "revision")};
    if (entry.contains("seconds")) trial.time = Seconds(entry.at("seconds").get<double>());
    if (trial.time && *trial.time <= Seconds(0)) throw Error("a time is not above 0");
  }
  if (!plan.trials.contains(plan.winner)) throw Error("its winner is not among its variants");
  if (json.at("workers") == 0) throw Error("it is for no workers");
  wisdom.add(PlanKey{json.at("device"), json.at("problem"), count_in(json, "workers")},
             std::move(plan));
}

void add_rejection(const Json& json, Wisdom& wisdom) {
  wisdom.add(RejectionKey{json.at("checked_on"), json.at("device"), json.at("problem"),
                          json.at("variant"), count_in(json, "revision")},
             {json.at("reason"), time_in(json)});
}

// Returns the message without the error code that the JSON library puts in front.
std::string cause_of(const std::exception& error) {
  const std::string_view text = error.what();
  return printable(text.starts_with("[json") ? text.substr(text.find(' ') + 1, 200) : text);
}

// The library allocates as it destroys a document, so it aborts if memory runs out while it parses.
// Throws std::bad_alloc unless there is room for the worst text of that length.
void require_room_to_parse(std::string_view text) try {
  constexpr std::size_t kWorstGrowth = 50;
  const Pages untouched(kWorstGrowth * text.size());
} catch (const OutOfMemory&) {
  throw std::bad_alloc();
}

// The caller holds the lock, so that a file which has just been mended is not set aside.
Wisdom read_or_set_aside(const fs::path& file) {
  if (!fs::exists(file)) return {};
  // This throws for a file that cannot be opened, which may be undamaged and must stay where it is.
  open_input(file);
  try {
    return read_wisdom(file);
  } catch (const NewerFormat&) {
    throw;
  } catch (const InputError& error) {
    const fs::path aside = file.native() + ".damaged";
    rename_durably(file, aside);
    log::warning("{}; it is set aside as {}", error.what(), aside.filename().native());
    return {};
  }
}

Wisdom load_own(const fs::path& state_dir) try {
  return fs::exists(state_dir / kWisdomFile) ? read_wisdom(state_dir / kWisdomFile) : Wisdom();
} catch (const InputError&) {
  // If a writer holds the lock, it will set the file aside. A dispatcher must not wait for that.
  const Fd folder = open_folder(state_dir);
  if (!try_lock(folder)) throw;
  return read_or_set_aside(state_dir / kWisdomFile);
}

Wisdom load_or_warn(Wisdom (*load)(const fs::path&), const fs::path& path) try {
  return load(path);
} catch (const std::exception& error) {
  log::warning("{}; going on without it", error.what());
  return {};
}

}  // namespace

std::string format_wisdom(const Wisdom& wisdom) {
  return fmt::format(R"({{"format": "{}", "version": {}, "plans": {}, "rejections": {}}})"
                     "\n",
                     kFormat, kFormatVersion, list_of(wisdom.plans(), plan_json),
                     list_of(wisdom.rejections(), rejection_json));
}

Wisdom parse_wisdom(std::string_view text, const std::string& file) {
  Wisdom wisdom;
  std::string place;
  try {
    check_json_limits(text);
    require_room_to_parse(text);
    const Json json = Json::parse(text);
    if (!json.is_object() || json.value("format", "") != kFormat)
      throw Error("this is not ebbwork's wisdom");
    if (const int version = count_in(json, "version"); version > kFormatVersion) {
      throw NewerFormat(file, fmt::format("it is of version {}, and this ebbwork reads up to {}",
                                          version, kFormatVersion));
    }
    const auto add_each = [&](const std::string& noun, auto add) {
      place.clear();
      if (!json.at(noun + 's').is_array()) throw Error(fmt::format("its {}s are not a list", noun));
      for (std::size_t number = 1; const Json& record : json.at(noun + 's')) {
        place = fmt::format("{} {}: ", noun, number++);
        add(record, wisdom);
      }
    };
    add_each("plan", add_plan);
    add_each("rejection", add_rejection);
  } catch (const NewerFormat&) {
    throw;
  } catch (const std::exception& error) {
    if (is_transient(error)) throw;
    throw InputError(file, place + cause_of(error));
  }
  return wisdom;
}

Wisdom read_wisdom(const fs::path& file) try {
  return parse_wisdom(decode_text(read_file(file, kLargestJson)), file);
} catch (const std::bad_alloc&) {
  throw OutOfMemory(file.string() + ": there is not enough memory to read it");
}

Wisdom load_bundled_wisdom() {
  Wisdom wisdom;
  for (const fs::path& file : find_bundled(kWisdomFile))
    wisdom.merge(load_or_warn(read_wisdom, file));
  return wisdom;
}

Wisdom load_wisdom(const fs::path& state_dir) {
  Wisdom wisdom = load_or_warn(load_own, state_dir);
  wisdom.merge(load_bundled_wisdom());
  return wisdom;
}

void store_wisdom(const fs::path& state_dir, const Wisdom& wisdom, IfBusy if_busy) {
  const Fd folder = open_folder(state_dir);
  if (if_busy == IfBusy::kWait) lock(folder);
  if (!try_lock(folder)) throw Error("another process is writing to the state directory");
  Wisdom all = read_or_set_aside(state_dir / kWisdomFile);
  all.merge(wisdom);
  write_shared(state_dir / kWisdomFile, bytes_of(format_wisdom(all)));
}

}  // namespace ebbwork::planner
