#include "src/protocol/slot_files.h"
#include "src/platform/permissions.h"

#include <algorithm>

namespace ebbwork::protocol {

bool has_checkpoint(const fs::path& slot) {
  return std::ranges::any_of(
      kCheckpointFiles, [&slot](const char* name) { return can_access(slot / name, kToFind); });
}

fs::path unfinished(const fs::path& output) {
  return output.native() + ".part";
}

void take_back(const fs::path& slot, const fs::path& output, const fs::path& published) {
  const fs::path place = slot / unfinished(output);
  if (has_checkpoint(slot) && !fs::exists(place) && fs::is_regular_file(published)) {
    copy_atomically(published, place);
  }
}

}  // namespace ebbwork::protocol
