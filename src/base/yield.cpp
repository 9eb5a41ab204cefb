#include "src/base/yield.h"

namespace ebbwork {
namespace {

thread_local const std::function<void()>* threads_hook = nullptr;

}  // namespace

void yield() {
  if (threads_hook != nullptr) (*threads_hook)();
}

YieldHook::YieldHook(std::function<void()> hook) : hook_(std::move(hook)) {
  threads_hook = &hook_;
}

YieldHook::~YieldHook() {
  threads_hook = nullptr;
}

}  // namespace ebbwork
