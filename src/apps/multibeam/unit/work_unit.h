#pragma once

#include <string>

#include "src/apps/multibeam/unit/header.h"
#include "src/base/bytes.h"

namespace ebbwork::multibeam {

struct WorkUnit {
  std::string file;  // its name in error messages
  Header header;
  Bytes samples;  // packed
};

// Throws InputError if `bytes` is no complete work unit.
WorkUnit parse_work_unit(const std::string& file, ByteView bytes);

}  // namespace ebbwork::multibeam
