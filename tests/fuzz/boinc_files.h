// The fuzz target for the files in a BOINC client's data directory.
#pragma once

#include <vector>

#include "src/base/bytes.h"

namespace ebbwork::test {

// Reads the input as client_state.xml, and then attaches to it and detaches from it as
// app_info.xml. Throws InputError if it is no such file.
void edit_boinc_files(ByteView input);
std::vector<Bytes> boinc_file_seeds();

}  // namespace ebbwork::test
