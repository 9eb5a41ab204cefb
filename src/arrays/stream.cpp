#include "src/arrays/stream.h"

#include <condition_variable>
#include <mutex>
#include <thread>
#include <utility>

#include "src/arrays/backend.h"

namespace ebbwork::arrays {

// Piece number i goes to lane i % lanes.
class Stream::Lanes {
public:
  explicit Lanes(std::size_t count) : pieces_(count) {
    if (count == 0) throw Error("a stream needs at least one lane");
    const std::shared_ptr<Backend> backend = BackendScope::current();
    for (std::size_t lane = 0; lane < count; ++lane) {
      threads_.emplace_back(std::bind_front(&Lanes::serve, this), lane,
                            backend ? backend->another_queue() : nullptr);
    }
  }

  void start(Piece piece) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return pushed_ - ended_ < (failure_ ? 1 : pieces_.size()); });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    pieces_[pushed_++ % pieces_.size()] = std::move(piece);
    changed_.notify_all();
  }

  std::exception_ptr drain() {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [this] { return ended_ == pushed_; });
    return std::exchange(failure_, nullptr);
  }

private:
  void serve(const std::stop_token& stop, std::size_t lane, std::shared_ptr<Backend> backend) {
    const BackendScope scope(std::move(backend));
    for (std::size_t number = lane;; number += pieces_.size()) {
      std::unique_lock lock(mutex_);
      if (!changed_.wait(lock, stop, [&] { return pushed_ > number; })) return;
      lock.unlock();
      const std::exception_ptr failure = perform(std::exchange(pieces_[lane], {}), number);
      lock.lock();
      changed_.wait(lock, [&] { return ended_ == number; });
      if (!failure_) failure_ = failure;
      ++ended_;
      changed_.notify_all();
    }
  }

  std::exception_ptr perform(const Piece& piece, std::size_t number) try {
    piece([&] {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return ended_ == number; });
      if (failure_) throw Error("an earlier piece has failed");
    });
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::vector<Piece> pieces_;  // by lane
  std::size_t pushed_ = 0;
  std::size_t ended_ = 0;
  std::exception_ptr failure_;
  std::vector<std::jthread> threads_;  // last, so that they end first
};

Stream::Stream(std::size_t lanes) : lanes_(std::make_unique<Lanes>(lanes)) {}

Stream::~Stream() {
  lanes_->drain();
}

void Stream::start(Piece piece) {
  lanes_->start(std::move(piece));
}

void Stream::finish() {
  if (const std::exception_ptr failure = lanes_->drain()) std::rethrow_exception(failure);
}

}  // namespace ebbwork::arrays
