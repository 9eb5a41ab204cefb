#include "src/base/log.h"

#include "src/base/text.h"

namespace ebbwork::log {
namespace {

Sink current_sink;

}  // namespace

void set_sink(Sink sink) {
  current_sink = std::move(sink);
}

void write(Level level, std::string_view line) {
  if (current_sink) current_sink(level, printable(line));
}

}  // namespace ebbwork::log
