#include "ebbwork/stub/boinc_client.h"

#include <boinc_api.h>
#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "ebbwork/base/error.h"
#include "ebbwork/base/text.h"

namespace ebbwork::stub {

BoincClient::BoincClient() : terminal_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0)) {
  // The API's alarm, ten times a second, serves only apps that let it stop their thread.
  sigset_t alarm;
  sigemptyset(&alarm);
  sigaddset(&alarm, SIGALRM);
  pthread_sigmask(SIG_BLOCK, &alarm, nullptr);

  BOINC_OPTIONS options;
  boinc_options_defaults(options);
  options.direct_process_action = 0;
  options.send_status_msgs = 0;
  if (const int code = boinc_init_options(&options); code != 0) {
    throw Error(fmt::format("the BOINC API cannot start in this folder (error {})", code));
  }
}

std::filesystem::path BoincClient::resolve(const std::string& logical_name) {
  std::string path;
  boinc_resolve_filename_s(logical_name.c_str(), path);
  return path;
}

void BoincClient::note(std::string_view line) {
  dprintf(STDERR_FILENO, "%s\n", printable(line).c_str());
}

void BoincClient::note_failure(std::string_view line) const {
  note(line);
  dprintf(terminal_.get(), "%s\n", printable(line).c_str());
}

void BoincClient::exit(int status) {
  // The API's timer thread is still running, so its globals must not be destroyed.
  (void)std::fflush(nullptr);
  std::quick_exit(status);
}

}  // namespace ebbwork::stub
