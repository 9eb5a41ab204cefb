#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "src/base/serial.h"
#include "src/platform/file_stamp.h"

namespace ebbwork::dispatcher {

// Notices when an input is written to while a job reads it. Such a job would mix two inputs in one
// result. Moving, deleting or replacing the file does no harm, as the job keeps the one it opened.
class InputWatch {
public:
  // Make it before anything is read from `file`.
  InputWatch(std::string name, SharedFile file) : name_(std::move(name)), file_(std::move(file)) {}

  // The hash of the whole file. The first call must use the default algorithm.
  std::uint64_t hash(Hasher hasher = Hasher());

  // Throws TransientError unless all that has been read so far was of the same contents.
  void require_unchanged();

private:
  std::string name_;
  SharedFile file_;
  FileStamp stamp_ = FileStamp::of_open(*file_);
  std::optional<std::uint64_t> hash_;
};

}  // namespace ebbwork::dispatcher
