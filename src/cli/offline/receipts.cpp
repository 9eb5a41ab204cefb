#include "src/cli/offline/receipts.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>

#include "src/base/error.h"

namespace ebbwork::cli {
namespace {

// Each receipt is one line. When the first file is full, it becomes the second.
constexpr std::array kReceiptFiles = {"receipts", "receipts.old"};
constexpr off_t kFullReceiptFile = off_t{1} << 20;

std::string receipt_line(std::uint64_t receipt) {
  return fmt::format("{:016x}\n", receipt);
}

}  // namespace

bool has_receipt(const fs::path& state_dir, std::uint64_t receipt) {
  return std::ranges::any_of(kReceiptFiles, [&](const char* name) {
    try {
      const Bytes lines = read_file(state_dir / name, 2 * kFullReceiptFile);
      return text_of(lines).find(receipt_line(receipt)) != std::string_view::npos;
    } catch (const InputError&) {
      return false;
    }
  });
}

void keep_receipt(const fs::path& state_dir, std::uint64_t receipt) {
  const fs::path path = state_dir / kReceiptFiles.front();
  std::error_code ignored;
  fs::create_directories(state_dir, ignored);
  const Fd file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_NONBLOCK | O_CLOEXEC, 0666));
  const std::string line = receipt_line(receipt);
  if (file && ::write(file.get(), line.data(), line.size()) > 0 &&
      lseek(file.get(), 0, SEEK_CUR) >= kFullReceiptFile) {
    fs::rename(path, state_dir / kReceiptFiles.back(), ignored);
  }
}

}  // namespace ebbwork::cli
