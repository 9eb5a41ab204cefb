#include "dispatcher/placement.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace ebbwork::dispatcher {
namespace {

constexpr double kProbingShare = 0.05;

// Speeds are not known well enough for a smaller gain to be real.
constexpr double kLeastAdvantage = 1.2;

// Whether the share may be traded. A guest's may be too.
bool is_free(const Share& share) {
  return share.throttle >= 1 && share.may_work();
}

void lend_for_probing(const ResourcesByTask& resources, DeviceId device, Shares& shares) {
  std::vector<Share*> unmeasured_shares;
  for (auto& [id, share] : shares) {
    if (share.guest && !resources.at(id).speeds.contains(device))
      unmeasured_shares.push_back(&share);
  }
  if (unmeasured_shares.empty()) return;
  double lent = 0;
  for (auto& [id, share] : shares) {
    if (!is_free(share)) continue;
    lent += share.threads * kProbingShare;
    share.threads *= 1 - kProbingShare;
  }
  for (Share* unmeasured_share : unmeasured_shares)
    unmeasured_share->threads = lent / static_cast<double>(unmeasured_shares.size());
}

struct Trader {
  double worth;  // the value of a unit of the second device, in units of the first
  Share* first;
  Share* second;
};

// Those to whom the second device is worth most buy it from those to whom it is worth least.
void trade(std::vector<Trader> traders) {
  std::ranges::sort(traders, {}, &Trader::worth);
  for (std::size_t low = 0, high = traders.size(); low + 1 < high;) {
    const Trader& seller = traders[low];
    const Trader& buyer = traders[high - 1];
    if (buyer.worth < kLeastAdvantage * seller.worth) return;
    const double price = std::sqrt(buyer.worth * seller.worth);
    const bool sold_out = seller.second->threads * price <= buyer.first->threads;
    const double sold = sold_out ? seller.second->threads : buyer.first->threads / price;
    const double paid = sold_out ? sold * price : buyer.first->threads;
    seller.second->threads -= sold;
    buyer.second->threads += sold;
    buyer.first->threads -= paid;
    seller.first->threads += paid;
    sold_out ? ++low : --high;
  }
}

}  // namespace

void pool_devices(const ResourcesByTask& resources, Allocation& allocation) {
  for (auto& [device, shares] : allocation.devices) lend_for_probing(resources, device, shares);
  for (auto first = allocation.devices.begin(); first != allocation.devices.end(); ++first) {
    for (auto second = std::next(first); second != allocation.devices.end(); ++second) {
      std::vector<Trader> traders;
      for (auto& [id, share] : first->second) {
        const std::map<DeviceId, double>& speeds = resources.at(id).speeds;
        const auto other = second->second.find(id);
        if (other == second->second.end() || !is_free(share) || !is_free(other->second) ||
            !speeds.contains(first->first) || !speeds.contains(second->first)) {
          continue;
        }
        traders.push_back(
            {speeds.at(second->first) / speeds.at(first->first), &share, &other->second});
      }
      trade(std::move(traders));
    }
  }
  for (auto& [device, shares] : allocation.devices) {
    for (auto& [id, share] : shares) {
      if (share.throttle >= 1) share.guest = share.threads <= 0;
    }
  }
}

}  // namespace ebbwork::dispatcher
