// What has been learnt about variants, for any number of devices.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "src/planner/planner.h"
#include "src/platform/clock.h"

namespace ebbwork::planner {

// How thoroughly a plan is made, from the least to the most.
enum class Effort : std::uint8_t {
  kEstimate,  // the cheapest by estimate that passes its check
  kQuick,     // a short race of the likeliest
  kMeasure,
  kPatient,
};

// In the order of the enumeration.
std::span<const std::string_view> effort_names();

// A short identifier for this machine, this release and its compiler. A check is valid only under
// the identifier with which it passed.
const std::string& this_host();

// One variant's result. It has no time if the variant was not in the race.
struct TrialResult {
  int revision = 0;
  std::optional<Seconds> time = std::nullopt;  // of one call

  bool operator==(const TrialResult&) const = default;
};

struct Plan {
  std::string winner;
  Effort effort = Effort::kEstimate;
  std::int64_t made = 0;   // a Unix time, in microseconds
  std::string checked_on;  // the host on which the winner passed its check, if any
  std::map<std::string, TrialResult> trials;  // by name, of every eligible variant

  [[nodiscard]] CheckedVariant checked_winner() const;

  bool operator==(const Plan&) const = default;
};

// Returns the present time, for a record's `made`. It is always later than `old`, even if the clock
// has been set back.
std::int64_t made_after(std::int64_t old);

struct PlanKey {
  std::string device;   // its identity
  std::string problem;  // a problem's key
  int workers = 1;      // that were busy

  auto operator<=>(const PlanKey&) const = default;
};

// Returns the larger of two numbers of workers divided by the smaller.
double load_ratio(int workers, int others);

struct RejectionKey {
  std::string host;
  std::string device;
  std::string problem;
  std::string variant;
  int revision = 0;

  auto operator<=>(const RejectionKey&) const = default;
};

struct Rejection {
  std::string reason;  // empty once the rejection has been lifted
  std::int64_t made = 0;

  bool operator==(const Rejection&) const = default;
};

class Wisdom {
public:
  using Entry = std::pair<const PlanKey, Plan>;

  [[nodiscard]] const std::map<PlanKey, Plan>& plans() const { return plans_; }
  [[nodiscard]] const std::map<RejectionKey, Rejection>& rejections() const { return rejections_; }
  [[nodiscard]] bool empty() const { return plans_.empty() && rejections_.empty(); }

  // Returns the plan that comes closest to that number of workers, or null if there is none. It
  // prefers a measured plan. It also avoids mixing up one worker with several, as a lone worker has
  // the caches to itself.
  [[nodiscard]] const Entry* nearest(const PlanKey& key) const;

  void add(PlanKey key, Plan plan) { plans_[std::move(key)] = std::move(plan); }

  void add(RejectionKey key, Rejection one) { rejections_[std::move(key)] = std::move(one); }

  // If both have a record for the same thing, the later record is kept.
  void merge(const Wisdom& other);

  // Returns the rejections that are in force for that device on this host.
  [[nodiscard]] std::map<RejectionKey, Rejection> rejections_for(const std::string& device) const;
  // Whether the variant has failed on that device and this host, for any problem of the same
  // family.
  [[nodiscard]] bool is_rejected(const std::string& device, std::string_view problem,
                                 const std::string& variant, int revision) const;

  // Returns the winners of the nearest plans, if they were checked on this host and have not been
  // rejected.
  [[nodiscard]] CheckedVariants checked_winners(const std::string& device, int workers) const;

  bool operator==(const Wisdom&) const = default;

private:
  std::map<PlanKey, Plan> plans_;
  std::map<RejectionKey, Rejection> rejections_;
};

// The names of release 0.1.
using Showing [[deprecated("use TrialResult")]] = TrialResult;

}  // namespace ebbwork::planner
