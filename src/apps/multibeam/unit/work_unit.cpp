#include "src/apps/multibeam/unit/work_unit.h"

#include "src/apps/multibeam/unit/payload.h"
#include "src/base/error.h"
#include "src/base/text.h"

namespace ebbwork::multibeam {

WorkUnit parse_work_unit(const std::string& file, ByteView bytes) {
  const Document document(file, decode_text(bytes));
  const Element root = document.root();
  if (trim(root.text()).empty()) throw InputError(file, "the file is empty");

  const std::optional<Element> header = root.find("workunit_header");
  if (!header) {
    throw InputError(file, "this is not a SETI@home work unit: it has no <workunit_header>");
  }
  if (to_lower(trim(root.text()).substr(0, 8)) == "<result>") {
    throw InputError(file, "this is a result, not a work unit");
  }

  WorkUnit unit{.file = file, .header = parse_header(*header), .samples = {}};
  const std::size_t size = unit.header.settings.samples * unit.header.bits_per_sample / 8;
  unit.samples = decode_payload(document.payload_after(*header, "data"), size);
  return unit;
}

}  // namespace ebbwork::multibeam
