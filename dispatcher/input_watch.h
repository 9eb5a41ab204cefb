#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "src/platform/fd.h"

namespace ebbwork::dispatcher {

// Notices when an input is written to while a job reads it. Such a job would mix two inputs in one
// result. Moving, deleting or replacing the file does no harm, as the job keeps the one it opened.
class InputWatch {
public:
  // Make it before anything is read from `file`.
  InputWatch(std::string name, const Fd& file);

  // Of the whole file.
  std::uint64_t hash();

  // Throws TransientError unless all that has been read so far was of the same contents.
  void require_unchanged();

private:
  struct Stamp {
    std::int64_t size = 0;
    std::chrono::nanoseconds modified{};
    std::chrono::nanoseconds status_changed{};
  };

  [[nodiscard]] Stamp read_stamp() const;

  std::string name_;
  Fd file_;
  Stamp stamp_;
  std::optional<std::uint64_t> hash_;
};

}  // namespace ebbwork::dispatcher
