#include "src/protocol/client_state.h"

#include <fstream>

#include "src/base/text.h"

namespace ebbwork::protocol {

// The client writes one field on each line, and what lies between them is not always well formed,
// so this is no job for an XML parser. The file can run to many megabytes.
void read_client_state(
    const fs::path& data_dir,
    const std::function<void(std::string_view tag, std::string_view text, ClientRecord&)>& use) {
  std::ifstream file(data_dir / "client_state.xml");
  ClientRecord record;
  for (std::string line; std::getline(file, line);) {
    const std::string_view field = trim(line);
    const std::string_view tag = field.substr(0, field.find('>') + 1);
    const std::string_view text = field.substr(tag.size(), field.rfind('<') - tag.size());
    // An <active_task> names its project first.
    if (is_among(tag, "<app> <app_version> <workunit> <result> <project_master_url>"))
      record.clear();
    record.emplace(tag, text);
    use(tag, text, record);
  }
}

}  // namespace ebbwork::protocol
