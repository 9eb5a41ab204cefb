#include "src/planner/wisdom.h"

#include <algorithm>
#include <array>
#include <climits>

#include "src/base/error.h"
#include "src/base/version.h"
#include "src/platform/system.h"

namespace ebbwork::planner {
namespace {

bool is_in_force(const RejectionKey& key, const Rejection& rejection, const std::string& device) {
  return key.host == this_host() && key.device == device && !rejection.reason.empty();
}

}  // namespace

std::span<const std::string_view> effort_names() {
  static constexpr std::array<std::string_view, 4> kNames = {"estimate", "quick", "measure",
                                                             "patient"};
  return kNames;
}

// A machine's identity is confidential, so the mark keeps too little of the hash to recover it.
const std::string& this_host() {
  static const std::string mark = fmt::format(
      "{:08x}",
      Hash().add(bytes_of(fmt::format("{} {} {}", machine_identity(), version(), __VERSION__)))
              .value() >>
          32);
  return mark;
}

CheckedVariant Plan::checked_winner() const {
  const TrialResult& trial = trials.at(winner);
  return {winner, trial.revision, trial.time};
}

std::int64_t made_after(std::int64_t old) {
  const auto present = static_cast<std::int64_t>(wall_time().time_since_epoch().count() * 1e6);
  return std::max(present, old + 1);
}

double load_ratio(int workers, int others) {
  return static_cast<double>(std::max({workers, others, 1})) /
         std::max(std::min(workers, others), 1);
}

const Wisdom::Entry* Wisdom::nearest(const PlanKey& key) const {
  const auto rank = [&key](const Entry& entry) {
    return std::tuple(entry.second.effort == Effort::kEstimate,
                      (entry.first.workers > 1) != (key.workers > 1),
                      load_ratio(entry.first.workers, key.workers));
  };
  const auto first = plans_.lower_bound({key.device, key.problem, 0});
  const auto last = plans_.upper_bound({key.device, key.problem, INT_MAX});
  return first != last ? &*std::ranges::min_element(first, last, {}, rank) : nullptr;
}

void Wisdom::merge(const Wisdom& other) {
  const auto keep_later = [](auto& records, const auto& others) {
    for (const auto& [key, record] : others) {
      auto& own = records.try_emplace(key, record).first->second;
      if (own.made <= record.made) own = record;
    }
  };
  keep_later(plans_, other.plans_);
  keep_later(rejections_, other.rejections_);
}

std::map<RejectionKey, Rejection> Wisdom::rejections_for(const std::string& device) const {
  std::map<RejectionKey, Rejection> found = rejections_;
  std::erase_if(found, [&device](const auto& entry) {
    return !is_in_force(entry.first, entry.second, device);
  });
  return found;
}

bool Wisdom::is_rejected(const std::string& device, std::string_view problem,
                         const std::string& variant, int revision) const {
  return std::ranges::any_of(rejections_, [&](const auto& entry) {
    const RejectionKey& key = entry.first;
    return key.variant == variant && key.revision == revision &&
           family_of(key.problem) == family_of(problem) && is_in_force(key, entry.second, device);
  });
}

CheckedVariants Wisdom::checked_winners(const std::string& device, int workers) const {
  CheckedVariants winners;
  for (const Entry& entry : plans_) {
    const auto& [key, plan] = entry;
    if (plan.checked_on != this_host() || nearest({device, key.problem, workers}) != &entry)
      continue;
    const CheckedVariant checked = plan.checked_winner();
    if (!is_rejected(device, key.problem, checked.name, checked.revision))
      winners[key.problem] = checked;
  }
  return winners;
}

}  // namespace ebbwork::planner
