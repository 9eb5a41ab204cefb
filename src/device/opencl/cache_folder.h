#pragma once

#include "src/platform/permissions.h"

namespace ebbwork::opencl {

// This user's folder for compiled code, in a state directory. Several users may write to a state
// directory, and none is to run another's code, so only its owner can enter the folder.
class CacheFolder : public PrivateFolder {
public:
  // Creates it if need be. An empty `state_dir` means that there is to be none.
  explicit CacheFolder(const fs::path& state_dir);

  // Makes drivers keep their temporary files and caches here, unless the environment names other
  // places. A service's sandbox may leave nothing else writable. Call it before any thread starts.
  void offer_to_drivers() const;
};

}  // namespace ebbwork::opencl
