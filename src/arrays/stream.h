// Pieces of work that overlap on a device. See docs/linalg.md.
#pragma once

#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <vector>

#include "src/base/non_copyable.h"

namespace ebbwork::arrays {

class Backend;

// Runs each piece of work on a thread, in one of a few lanes. A lane has a queue of its own on the
// device of the thread that made the stream. So while one piece is computed, the next is uploaded
// and the one before is downloaded. The destructor waits for the pieces, and drops any exception.
//
// A slice may not start threads, and needs no stream, because the dispatcher overlaps a GPU's
// slices.
class Stream : NonCopyable {
public:
  // No more than `lanes` pieces are ever under way, which bounds their delay and their memory.
  explicit Stream(std::size_t lanes = 3);

  // Two pieces under way must not share an array or a batch, even to read it: give each a copy.
  //
  // Waits for a free lane, which then calls receive(work()). The calls of `receive` come one at a
  // time, in order. If a piece throws, those under way behind it are not received, and the next
  // push() or finish() throws that exception instead of doing anything else.
  template <class Work, class Receiver>
  void push(Work work, Receiver receive) {
    start([work = std::move(work), receive = std::move(receive)](const Action& await_turn) mutable {
      auto result = work();
      await_turn();
      receive(std::move(result));
    });
  }

  // Waits until all have been received.
  void finish();

private:
  using Action = std::function<void()>;
  using Piece = std::function<void(const Action& await_turn)>;

  void start(Piece piece);
  void wait_for_oldest();

  std::vector<std::shared_ptr<Backend>> lanes_;  // piece number i uses lane i % lanes
  std::size_t pushed_ = 0;
  // The oldest comes first. Destroying one of these futures waits for its piece.
  std::deque<std::shared_future<void>> under_way_;
};

}  // namespace ebbwork::arrays
