#include "stub/boinc_client.h"

#include <boinc_api.h>
#include <error_numbers.h>
#include <util.h>
#include <version.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <thread>

#include "src/base/text.h"

// The API's timer thread calls this in place of the library's own function, which sleeps until a
// time of day. With that one, setting the clock back by a day would delay the client's orders by a
// day.
void boinc_sleep(double seconds) {
  std::this_thread::sleep_for(ebbwork::Seconds(seconds));
}

namespace ebbwork::stub {
namespace {

// A server's update_versions, and `ebbwork attach`, look for this line in the executable. It comes
// with a static libboinc_api, but not with a shared one.
[[gnu::used]] constexpr std::string_view kApiVersionTag =
    "\nAPI_VERSION_" BOINC_VERSION_STRING "\n";

constexpr Seconds kStandaloneCheckpointInterval{30};

// Clients 8.2.0 to 8.2.5 do not apply "use at most N% of CPU time" to a wrapper, which a stub is to
// them. No client applies it to a task on a GPU.
double cpu_share_of(const APP_INIT_DATA& data) {
  const bool affected = data.major_version == 8 && data.minor_version == 2 && data.release <= 5;
  const double percent = data.global_prefs.cpu_usage_limit;
  return affected && data.gpu_usage <= 0 && percent > 0 && percent < 100 ? percent / 100 : 1;
}

// The client budgets memory by the size of a task's own processes, unless the task states it. The
// installed API cannot say that yet, so this writes the whole message. Clients before 8.2 skip it.
bool send_report(const Report& report) {
  if (app_client_shm == nullptr) return true;
  std::string message = fmt::format(
      "<current_cpu_time>{:e}</current_cpu_time>\n"
      "<checkpoint_cpu_time>{:e}</checkpoint_cpu_time>\n"
      "<fraction_done>{:e}</fraction_done>\n",
      report.cpu_s, report.checkpoint_cpu_s, report.fraction);
  if (report.memory_bytes > 0) message += fmt::format("<wss>{:.0f}</wss>\n", report.memory_bytes);
  return app_client_shm->shm->app_status.send_msg(message.c_str());
}

Assignment assignment_of(const APP_INIT_DATA& data) {
  Assignment assignment{.task = data.result_name[0] != '\0' ? data.result_name : data.wu_name,
                        .data_dir = data.boinc_dir,
                        .project_dir = data.project_dir,
                        .grant = {},
                        .cpu_share = cpu_share_of(data),
                        .checkpoint_interval = Seconds(std::max(data.checkpoint_period, 1.0)),
                        .earlier_cpu_s = data.wu_cpu_time,
                        .earlier_elapsed = Seconds(data.starting_elapsed_time),
                        .app = data.app_name,
                        .version = data.app_version,
                        .fpops_bound = data.rsc_fpops_bound,
                        .cpu_flops = data.host_info.p_fpops};
  protocol::Grant& grant = assignment.grant;
  grant.cpus = data.ncpus > 0 ? std::min<double>(data.ncpus, protocol::kMostCpus) : 1;
  grant.memory_bytes = static_cast<std::uint64_t>(std::clamp(data.rsc_memory_bound, 0.0, 0x1p50));
  if (data.gpu_usage > 0) {
    grant.gpus = {{data.gpu_type, data.gpu_device_num, data.gpu_opencl_dev_index, data.gpu_usage}};
    grant.feeding_cpus = grant.cpus - std::floor(grant.cpus);
  }
  return assignment;
}

void write_line(std::FILE* stream, std::string_view line) {
  (void)std::fputs((printable(line) + '\n').c_str(), stream);
  (void)std::fflush(stream);
}

// The API's timer thread is still running, so its globals must not be destroyed.
[[noreturn]] void leave(int status) {
  (void)std::fflush(nullptr);
  std::quick_exit(status);
}

}  // namespace

BoincClient::BoincClient() {
  BOINC_OPTIONS options;
  boinc_options_defaults(options);
  options.direct_process_action = 0;
  options.send_status_msgs = 0;
  if (const int code = boinc_init_options(&options); code != 0) {
    throw Error(fmt::format("the BOINC API cannot start in this folder (error {})", code));
  }
  present_ = boinc_is_standalone() == 0;
  if (!present_) {
    assignment_.checkpoint_interval = kStandaloneCheckpointInterval;
    return;
  }
  const auto data = std::make_unique<APP_INIT_DATA>();
  boinc_get_init_data(*data);
  assignment_ = assignment_of(*data);
  if (data->client_pid == parent_process()) client_pid_ = data->client_pid;
}

BoincClient::Order BoincClient::order() const {
  BOINC_STATUS status{};
  boinc_get_status(&status);
  if (status.abort_request != 0) return Order::kAbort;
  if (status.quit_request != 0 || !alive()) return Order::kQuit;
  return status.suspended != 0 ? Order::kSuspend : Order::kRun;
}

// It also checks the parent process. The API takes up to 10 s to notice that the client has died,
// and a new client may want the slot before then.
bool BoincClient::alive() const {
  BOINC_STATUS status{};
  boinc_get_status(&status);
  return status.no_heartbeat == 0 && (client_pid_ == 0 || client_pid_ == parent_process());
}

// It goes by the stamp of init_data.xml, because the API's flag for a change can never be cleared,
// and not every change sets it.
void BoincClient::refresh() {
  const FileStamp stamp = FileStamp::of(INIT_DATA_FILE);
  if (stamp == assignment_stamp_) return;
  FILE* const file = std::fopen(INIT_DATA_FILE, "re");
  if (file == nullptr) return;
  const auto data = std::make_unique<APP_INIT_DATA>();
  const bool complete = parse_init_data_file(file, *data) == 0;
  (void)std::fclose(file);
  if (!complete) return;
  assignment_ = assignment_of(*data);
  assignment_stamp_ = stamp;
}

void BoincClient::report(const Report& report) {
  send_report(report);
}

void BoincClient::send_until_accepted(const Report& report) const {
  const Instant deadline = now() + Seconds(3);
  while (!send_report(report) && alive() && now() < deadline) {
    std::this_thread::sleep_for(kPollInterval);
  }
}

// It sends the report twice, because the channel accepts the second only once the client has read
// the first.
void BoincClient::deliver(const Report& report) {
  send_until_accepted(report);
  send_until_accepted(report);
}

fs::path BoincClient::resolve(const std::string& logical_name) {
  // A project may ask for real links, which the API leaves for the system to follow.
  if (fs::is_symlink(logical_name)) return fs::read_symlink(logical_name);
  std::string path;
  boinc_resolve_filename_s(logical_name.c_str(), path);
  return path;
}

void BoincClient::note(std::string_view line) {
  write_line(stderr, line);
}

void BoincClient::note_failure(std::string_view line) {
  note(line);
  if (!present_ && terminal_ != nullptr) write_line(terminal_, line);
}

void BoincClient::end_process(const Exit& how) {
  if (how.kind == Exit::Kind::kAbort) leave(EXIT_ABORTED_BY_CLIENT);
  send_until_accepted(how.last);
  // boinc_finish waits 2 s for the client, which is time lost where there is none.
  if (how.kind == Exit::Kind::kFinish && present_) boinc_finish(how.status);
  if (how.kind == Exit::Kind::kComeBack)
    boinc_temporary_exit(static_cast<int>(how.delay.count()), how.reason.c_str());
  // Under a client, a task that quits exits with 0, because any other status means a failure.
  leave(how.kind == Exit::Kind::kQuit && !present_ ? kExitInterrupted : how.status);
}

}  // namespace ebbwork::stub
