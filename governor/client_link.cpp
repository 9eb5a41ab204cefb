#include "governor/client_link.h"

#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "governor/gui_rpc.h"
#include "governor/slots.h"
#include "src/base/log.h"
#include "src/platform/event.h"
#include "src/platform/priority.h"

namespace ebbwork::governor {
namespace {

constexpr Seconds kPollInterval{1};
constexpr Seconds kRequestLifetime{3};
constexpr Seconds kPasswordRetryInterval{30};
constexpr Seconds kLongestFarewell{2};

}  // namespace

// What a ClientLink shares with its thread, which may outlive it.
class ClientLink::Worker {
public:
  Worker(const fs::path& data_dir, int port) : data_dir_(data_dir), port_(port), slots_(data_dir) {}

  void run() {
    name_this_thread("ebbwork-client");
    for (bool is_last = false; !is_last;) {
      std::unique_lock lock(mutex);
      is_last = stopping;
      const Request current = now() < request_expiry ? request : Request{.note = request.note};
      lock.unlock();
      const auto made = std::make_shared<const Report>(poll(current));
      lock.lock();
      report = made;
      lock.unlock();
      reported.signal();
      save_note(current.note);
      if (!is_last && wait_for(wake.waitable(), now() + kPollInterval)) wake.take();
    }
    stopped.set_value();
  }

  Event wake = Event::create();
  Event reported = Event::create();
  std::promise<void> stopped;
  std::mutex mutex;
  Request request;
  Instant request_expiry;
  bool stopping = false;
  std::shared_ptr<const Report> report;

private:
  Report poll(const Request& wanted) try {
    connect();
    if (password_problem_.empty()) {
      follow(GuiRpc::Work::kAll, all_work_, wanted.suspend_all_work);
      follow(GuiRpc::Work::kOnGpus, gpu_work_, wanted.suspend_gpu_work);
    }
    std::vector<ClientTask> tasks = client_->active_tasks();
    const std::size_t listed = tasks.size();
    slots_.add_facts(tasks, now());
    polls_without_match_ = tasks.empty() && listed > 0 ? polls_without_match_ + 1 : 0;
    if (polls_without_match_ > 3) {
      throw Error(
          fmt::format("the tasks of the client on port {} are not in {}, or may not be read there",
                      port_, data_dir_.native()));
    }
    return {now(),
            true,
            password_problem_,
            std::move(tasks),
            all_work_.suspension(),
            gpu_work_.suspension()};
  } catch (const std::exception& error) {
    client_.reset();
    all_work_.forget();
    gpu_work_.forget();
    return {.problem = error.what()};
  }

  // Without the password the tasks can still be listed, and so be limited by signals.
  void connect() {
    if (client_ && (password_problem_.empty() || now() < next_password_try_)) return;
    client_ = std::make_unique<GuiRpc>(port_);
    next_password_try_ = now() + kPasswordRetryInterval;
    try {
      client_->authorize(data_dir_ / "gui_rpc_auth.cfg");
      password_problem_.clear();
    } catch (const Error& error) {
      password_problem_ = error.what();
      client_ = std::make_unique<GuiRpc>(port_);
    }
  }

  void follow(GuiRpc::Work work, Lease& lease, bool wanted) {
    const ClientMode mode = wanted || lease.is_held() ? client_->mode(work) : ClientMode();
    const Lease::Step step = lease.next(wanted, mode, now(), wall_time());
    if (step == Lease::Step::kRenew) client_->set_mode(work, ClientMode::kRunNever, Lease::kLength);
    // The request "restore" can change the permanent setting, so the lease is replaced by one that
    // ends at once. The client also stores the setting before the last, hence the second time.
    for (int i = 0; i < 2 && step == Lease::Step::kEnd; ++i)
      client_->set_mode(work, mode.permanent, Seconds(0.001));
  }

  void save_note(const std::shared_ptr<const rules::GovernorNote>& note) try {
    if (note == saved_note_) return;
    rules::save_governor_note(data_dir_, note ? std::optional(*note) : std::nullopt);
    saved_note_ = note;
  } catch (const Error& error) {
    if (std::exchange(note_problem_, error.what()) != error.what())
      log::warning("{}", error.what());
  }

  fs::path data_dir_;
  int port_;
  Slots slots_;
  std::unique_ptr<GuiRpc> client_;
  std::string password_problem_;
  Instant next_password_try_;
  int polls_without_match_ = 0;
  Lease all_work_;
  Lease gpu_work_;
  std::shared_ptr<const rules::GovernorNote> saved_note_;
  std::string note_problem_;
};

ClientLink::ClientLink(const fs::path& data_dir, int port)
    : worker_(std::make_shared<Worker>(data_dir, port)) {
  std::thread(&Worker::run, worker_).detach();
}

ClientLink::~ClientLink() {
  {
    const std::lock_guard lock(worker_->mutex);
    worker_->request = {};
    worker_->stopping = true;
  }
  ask_now();
  worker_->stopped.get_future().wait_for(kLongestFarewell);
}

void ClientLink::set_request(const Request& request) {
  const std::lock_guard lock(worker_->mutex);
  worker_->request_expiry = now() + kRequestLifetime;
  if (std::exchange(worker_->request, request) != request) ask_now();
}

void ClientLink::ask_now() {
  worker_->wake.signal();
}

Waitable ClientLink::waitable() const {
  return worker_->reported.waitable();
}

std::shared_ptr<const ClientLink::Report> ClientLink::latest() const {
  worker_->reported.take();
  const std::lock_guard lock(worker_->mutex);
  return worker_->report;
}

}  // namespace ebbwork::governor
