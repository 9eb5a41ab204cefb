#include "src/base/version.h"

namespace ebbwork {

std::string_view version() {
  return EBBWORK_VERSION;
}

}  // namespace ebbwork
