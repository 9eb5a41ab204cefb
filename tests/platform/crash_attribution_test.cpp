#include "src/platform/crash_attribution.h"

#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>

namespace ebbwork {
namespace {

// It survives both signals, as a process does while its first crashed thread waits for a core.
[[noreturn]] void crash_twice(const Event& event) {
  for (const int crash : {SIGBUS, SIGFPE}) (void)std::signal(crash, SIG_IGN);
  attribute_crashes();
  const CrashAttribution attribution(event);
  for (const int crash : {SIGBUS, SIGFPE}) (void)std::raise(crash);
  std::_Exit(0);
}

TEST(CrashAttribution, reports_the_code_of_the_first_crash_alone) {
  const Event event = Event::create();
  EXPECT_EXIT(crash_twice(event), testing::ExitedWithCode(0), "");
  EXPECT_EQ(event.take(), SIGBUS);
}

}  // namespace
}  // namespace ebbwork
