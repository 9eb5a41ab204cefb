#pragma once

#include <span>
#include <string_view>

namespace ebbwork::protocol {

// Answers a person who starts one of the executables that only ebbwork should start: with the
// version if that is asked for, and otherwise with `hint`. Returns the exit status.
int answer_manual_start(std::string_view program, std::span<const std::string_view> arguments,
                        std::string_view starter, std::string_view hint);

}  // namespace ebbwork::protocol
