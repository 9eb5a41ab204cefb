#include "src/base/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/rotating_file_sink.h>

namespace ebbwork::log {
namespace {

spdlog::logger& logger() {
  static spdlog::logger instance("ebbwork");
  return instance;
}

}  // namespace

void open(const std::filesystem::path& file) try {
  constexpr std::size_t kBytesPerFile = std::size_t{1} << 20;
  logger().sinks() = {
      std::make_shared<spdlog::sinks::rotating_file_sink_mt>(file.string(), kBytesPerFile, 1)};
  logger().set_pattern("%Y-%m-%d %H:%M:%S.%e [%P] %l: %v");
  logger().flush_on(spdlog::level::info);
} catch (const spdlog::spdlog_ex&) {
  return;
}

void info(std::string_view line) {
  logger().info(line);
}

void warning(std::string_view line) {
  logger().warn(line);
}

}  // namespace ebbwork::log
