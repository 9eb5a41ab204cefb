#include "src/sdk/input.h"

#include <algorithm>

#include "src/base/error.h"
#include "src/platform/files.h"

namespace ebbwork::sdk {

std::uint64_t Input::size() const {
  return file ? size_of(*file, name) : bytes.size();
}

void Input::read(std::uint64_t offset, std::span<std::byte> piece) const {
  if (file && read_at(*file, name, offset, piece).size() == piece.size()) return;
  if (file || offset > bytes.size() || piece.size() > bytes.size() - offset) {
    throw InputError(name, fmt::format("it is cut short: it has {} bytes, and needs at least {}",
                                       size(), offset + piece.size()));
  }
  std::ranges::copy(ByteView(bytes).subspan(offset, piece.size()), piece.begin());
}

}  // namespace ebbwork::sdk
