#pragma once

#include <filesystem>
#include <string>

#include "src/platform/file_stamp.h"
#include "src/platform/system.h"
#include "stub/client.h"

namespace ebbwork::stub {

// The BOINC API, and the only code that calls it. Its state is global, so make only one.
class BoincClient final : public Client {
public:
  // Locks the current folder, and sends standard error to stderr.txt in it.
  BoincClient();

  // The path behind a logical file name.
  [[nodiscard]] static std::filesystem::path resolve(const std::string& logical_name);

  [[nodiscard]] bool present() const override { return present_; }
  [[nodiscard]] Order order() const override;
  [[nodiscard]] const Assignment& assignment() const override { return assignment_; }
  void refresh() override;
  void report(const Report& report) override;
  void deliver(const Report& report) override;
  void note(std::string_view line) override;
  void note_failure(std::string_view line) override;

private:
  void end_process(const Exit& how) override;
  [[nodiscard]] bool alive() const;
  void send_until_accepted(const Report& report) const;

  std::FILE* terminal_ = copy_of_standard_error();
  bool present_ = false;
  ProcessId client_pid_ = 0;  // 0 unless the client is our parent
  Assignment assignment_;
  FileStamp assignment_stamp_;
};

}  // namespace ebbwork::stub
