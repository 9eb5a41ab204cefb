#include "src/cli/offline/receipts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "src/platform/kernel_files.h"

namespace ebbwork::cli {
namespace {

// Each receipt is one line. When the first file is full, it becomes the second.
constexpr std::array kReceiptFiles = {"receipts", "receipts.old"};
constexpr std::uint64_t kFullReceiptFile = 1U << 20;

std::string receipt_line(std::uint64_t receipt) {
  return fmt::format("{:016x}\n", receipt);
}

}  // namespace

bool has_receipt(const fs::path& state_dir, std::uint64_t receipt) {
  return std::ranges::any_of(kReceiptFiles, [&](const char* name) {
    return read_text(state_dir / name, 2 * kFullReceiptFile).find(receipt_line(receipt)) !=
           std::string::npos;
  });
}

void keep_receipt(const fs::path& state_dir, std::uint64_t receipt) {
  const fs::path path = state_dir / kReceiptFiles.front();
  std::error_code ignored;
  fs::create_directories(state_dir, ignored);
  if (append_to(path, receipt_line(receipt)) >= kFullReceiptFile) {
    fs::rename(path, state_dir / kReceiptFiles.back(), ignored);
  }
}

}  // namespace ebbwork::cli
