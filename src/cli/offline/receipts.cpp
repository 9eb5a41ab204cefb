#include "src/cli/offline/receipts.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "src/base/text.h"
#include "src/platform/kernel_files.h"
#include "src/platform/shared_folder.h"

namespace ebbwork::cli {
namespace {

// Each receipt is one line. When the first file is full, it becomes the second.
constexpr std::array kReceiptFiles = {"receipts", "receipts.old"};
constexpr std::uint64_t kFullReceiptFile = 1U << 20;

std::string receipt_line(std::uint64_t receipt) {
  return fmt::format("{:016x}\n", receipt);
}

// A label has this header, and then a line each for the receipt and the operation.
constexpr std::string_view kLabelHeader = "ebbwork result 1\n";
constexpr const char* kLabelAttribute = "user.ebbwork";

fs::path label_file_of(const fs::path& result) {
  return result.parent_path() / ".ebbwork-labels" / result.filename();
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

std::optional<ResultLabel> label_of(const fs::path& result) {
  const std::optional<std::string> attribute = attribute_of(result, kLabelAttribute);
  const std::string text = attribute ? *attribute : read_text(label_file_of(result));
  const std::vector<std::string_view> lines = split(text, "\n");
  // The operation will name a folder.
  if (!text.starts_with(kLabelHeader) || lines.size() != 3 || lines[2].starts_with('.') ||
      lines[2].find('/') != std::string_view::npos) {
    return std::nullopt;
  }
  ResultLabel label{0, std::string(lines[2])};
  std::from_chars(lines[1].begin(), lines[1].end(), label.receipt, 16);
  return label;
}

void attach_label(const ResultLabel& label, const fs::path& output, const fs::path& result) {
  const std::string text =
      fmt::format("{}{}{}\n", kLabelHeader, receipt_line(label.receipt), label.operation);
  if (set_attribute(output, kLabelAttribute, text)) return;
  make_folder(label_file_of(result).parent_path());
  write_atomically(label_file_of(result), bytes_of(text));
}

}  // namespace ebbwork::cli
