// Pieces of work that overlap on a device. See docs/linalg.md.
#pragma once

#include <functional>
#include <memory>

#include "src/base/non_copyable.h"

namespace ebbwork::arrays {

// Each of its lanes is a thread, with a queue of its own on the device of the thread that makes it.
// So while one piece is computed, the next goes up and the last comes down. A slice may not start
// threads, and needs no stream: the dispatcher overlaps a GPU's slices.
class Stream : NonCopyable {
public:
  // No more than `lanes` pieces are ever under way, which bounds their delay and their memory.
  explicit Stream(std::size_t lanes = 3);
  // Waits for them, and drops any exception.
  ~Stream();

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
  class Lanes;

  void start(Piece piece);

  std::unique_ptr<Lanes> lanes_;
};

}  // namespace ebbwork::arrays
