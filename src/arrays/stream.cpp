#include "src/arrays/stream.h"

#include <algorithm>

#include "src/arrays/backend.h"
#include "src/base/error.h"
#include "src/platform/clock.h"

namespace ebbwork::arrays {

Stream::Stream(std::size_t lanes) : lanes_(lanes) {
  if (lanes == 0) throw Error("a stream needs at least one lane");
  if (const std::shared_ptr<Backend> backend = BackendScope::current())
    std::ranges::generate(lanes_, [&backend] { return backend->another_queue(); });
}

void Stream::start(Piece piece) {
  const auto has_ended = [](const std::shared_future<void>& one) {
    return one.wait_for(Seconds(0)) == std::future_status::ready;
  };
  while (under_way_.size() == lanes_.size() ||
         (!under_way_.empty() && has_ended(under_way_.front())))
    wait_for_oldest();

  // The piece and the one before it are moved out, so that their memory is freed when it ends.
  const auto run = [](Piece&& own, std::shared_future<void>&& before,
                      std::shared_ptr<Backend>* lane) {
    const std::shared_future<void> previous = std::move(before);
    const BackendScope scope(*lane);
    Piece(std::move(own))([&previous] {
      if (previous.valid()) previous.get();
    });
    *lane = BackendScope::current();  // A GPU that has failed stays withdrawn.
  };
  under_way_.emplace_back(
      std::async(std::launch::async, run, std::move(piece),
                 under_way_.empty() ? std::shared_future<void>() : under_way_.back(),
                 &lanes_[pushed_++ % lanes_.size()]));
}

// If that piece has failed, all those behind it fail with the same exception, and are dropped.
void Stream::wait_for_oldest() try {
  under_way_.front().get();
  under_way_.pop_front();
} catch (...) {
  under_way_.clear();
  throw;
}

void Stream::finish() {
  while (!under_way_.empty()) wait_for_oldest();
}

}  // namespace ebbwork::arrays
