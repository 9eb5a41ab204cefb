#pragma once

#include <string_view>

namespace ebbwork {

std::string_view version();

}  // namespace ebbwork
