// The BOINC client's state file, client_state.xml.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

#include "src/platform/files.h"

namespace ebbwork::protocol {

// The fields of an element so far, by their opening tags, such as "<name>". Of several with one
// tag, it has the first.
using ClientRecord = std::map<std::string, std::string>;

// Calls `use` for each line of the file, with its tag, its text and the record of the app, app
// version, work unit, result or active task that it is in. A missing file has no lines.
void read_client_state(
    const fs::path& data_dir,
    const std::function<void(std::string_view tag, std::string_view text, ClientRecord&)>& use);

}  // namespace ebbwork::protocol
