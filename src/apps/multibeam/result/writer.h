// The parts of a result file. SETI@home's validator reads it by lines, so the layout is fixed.
#pragma once

#include <string>
#include <string_view>

#include "src/apps/multibeam/result/signal.h"

namespace ebbwork::multibeam {

// `header` is the work unit's whole <workunit_header> element.
std::string result_opening(std::string_view header);

std::string result_record(const Signal& signal);

// A result that has overflowed lacks this closing text.
inline constexpr std::string_view kResultClosing =
    "<setiathome_version>8.00</setiathome_version>\n</result>";

}  // namespace ebbwork::multibeam
