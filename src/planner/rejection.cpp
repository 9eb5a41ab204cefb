#include "src/planner/rejection.h"

#include <array>
#include <thread>

#include "src/base/lookup.h"
#include "src/platform/event.h"
#include "src/platform/memory.h"

namespace ebbwork::planner {
namespace {

void require_spare_resources(const std::string& reason) try {
  // The pages are never touched, so they count against limits but take no memory.
  const Pages memory(std::size_t{64} << 20);
  std::array<Event, 8> files;
  std::ranges::generate(files, Event::create);
  // A thread counts as a process.
  std::thread([] {}).join();
} catch (const std::exception& error) {
  throw TransientError(
      fmt::format("{}; a trial has failed while resources are short: {}", reason, error.what()));
}

}  // namespace

VariantRejected::VariantRejected(const std::string& device, const OnTrial& trial,
                                 const std::string& reason, const Wisdom& earlier)
    : Error(fmt::format("{}: {} is rejected: {}", trial.problem, trial.variant, reason)) {
  require_spare_resources(reason);
  const RejectionKey key{this_host(), device, trial.problem, trial.variant, trial.revision};
  news.add(key, {reason, made_after(lookup(earlier.rejections(), key).value_or(Rejection()).made)});
}

}  // namespace ebbwork::planner
