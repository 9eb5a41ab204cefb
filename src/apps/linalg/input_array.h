// Finds the array that an input stands for, in a .npy file or in an archive.
#pragma once

#include "src/apps/linalg/npy.h"
#include "src/apps/linalg/options.h"

namespace ebbwork::linalg {

// What an input is for, in the order of the inputs.
enum class Role : std::uint8_t { kMatrices, kSides };

class InputArray {
public:
  // Throws InputError, also if it is not clear which of an archive's arrays is meant.
  InputArray(std::span<const sdk::Input> inputs, Role role, const Request& request);

  // The input that holds the data. For a compressed array, that is its unpacked copy in memory.
  [[nodiscard]] const sdk::Input& input() const { return input_; }
  [[nodiscard]] const NpyHeader& header() const { return header_; }
  [[nodiscard]] std::uint64_t unpacked_bytes() const { return unpacked_bytes_; }

  // Throws InputError, with the file's name and the array's.
  [[noreturn]] void fail(std::string_view cause) const;

private:
  sdk::Input input_;
  std::optional<std::string> name_;  // within an archive
  NpyHeader header_;
  std::uint64_t unpacked_bytes_ = 0;
};

}  // namespace ebbwork::linalg
