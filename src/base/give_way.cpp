#include "src/base/give_way.h"

namespace ebbwork {
namespace {

thread_local const std::function<void()>* threads_hook = nullptr;

}  // namespace

void give_way() {
  if (threads_hook != nullptr) (*threads_hook)();
}

GiveWayHook::GiveWayHook(std::function<void()> hook) : hook_(std::move(hook)) {
  threads_hook = &hook_;
}

GiveWayHook::~GiveWayHook() {
  threads_hook = nullptr;
}

}  // namespace ebbwork
