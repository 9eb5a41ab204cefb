#pragma once

#include "src/platform/files.h"

namespace ebbwork::opencl {

// This user's folder for compiled code, in a state directory. Several users may write to a state
// directory, and none is to run another's code, so only its owner can enter the folder.
class CacheFolder {
public:
  // Creates it if need be. An empty `state_dir` means that there is to be none.
  explicit CacheFolder(const fs::path& state_dir);

  // Empty if there is none. It is valid for as long as this object lives, also in child processes.
  [[nodiscard]] const fs::path& path() const { return path_; }

  // Makes drivers keep their temporary files and caches here, unless the environment names other
  // places. A service's sandbox may leave nothing else writable. Call it before any thread starts.
  void offer_to_drivers() const;

private:
  Fd folder_;
  fs::path path_;
};

}  // namespace ebbwork::opencl
