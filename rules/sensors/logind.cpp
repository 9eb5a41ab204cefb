// The calls are those of sd-bus(3). libsystemd is loaded at run time, since the executables also
// have to start on machines that lack it.
#include "rules/sensors/logind.h"

#include <cstdint>
#include <string>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/platform/library.h"

namespace ebbwork::rules {
namespace {

const Library& libsystemd() {
  static const Library library("libsystemd.so.0");
  return library;
}

template <class... Arguments>
void call_sd_bus(const char* function, Arguments... arguments) {
  if (libsystemd().call(function, arguments...).value_or(-1) < 0) {
    throw Error(fmt::format("{} has failed", function));
  }
}

// The value of one property of one of logind's objects. All functions throw Error.
class BusProperty {
public:
  BusProperty(void* bus, const std::string& object, const char* interface, const char* name,
              const char* signature) {
    call_sd_bus("sd_bus_get_property", bus, "org.freedesktop.login1", object.c_str(), interface,
                name, static_cast<void*>(nullptr), &message_, signature);
  }
  BusProperty(const BusProperty&) = delete;
  BusProperty& operator=(const BusProperty&) = delete;
  ~BusProperty() { libsystemd().call<void*>("sd_bus_message_unref", message_); }

  void enter_struct(const char* signature) {
    call_sd_bus("sd_bus_message_enter_container", message_, 'r', signature);
  }

  template <class T>
  T take(char type) {
    T value{};
    call_sd_bus("sd_bus_message_read_basic", message_, type, static_cast<void*>(&value));
    return value;
  }

  std::string take_text(char type = 's') {
    const char* const text = take<const char*>(type);
    return text != nullptr ? text : "";
  }

private:
  void* message_ = nullptr;
};

std::optional<DesktopSession> ask_for_active_desktop(void* bus) {
  BusProperty active(bus, "/org/freedesktop/login1/seat/seat0", "org.freedesktop.login1.Seat",
                     "ActiveSession", "(so)");
  active.enter_struct("so");
  if (active.take_text().empty()) return std::nullopt;
  const std::string session = active.take_text('o');
  const auto property = [&](const char* name, const char* signature) {
    return BusProperty(bus, session, "org.freedesktop.login1.Session", name, signature);
  };
  if (!is_among(property("Type", "s").take_text(), "x11 wayland mir")) return std::nullopt;
  return DesktopSession{
      .locked = property("LockedHint", "b").take<int>('b') != 0 ||
                property("Class", "s").take_text() == "greeter",
      .idle = property("IdleHint", "b").take<int>('b') != 0,
      .idle_changed =
          static_cast<double>(property("IdleSinceHint", "t").take<std::uint64_t>('t')) / 1e6};
}

}  // namespace

void Logind::CloseBus::operator()(void* bus) const {
  libsystemd().call<void*>("sd_bus_close_unref", bus);
}

std::optional<DesktopSession> Logind::active_desktop() try {
  if (!bus_) {
    void* bus = nullptr;
    call_sd_bus("sd_bus_open_system", &bus);
    bus_.reset(bus);
  }
  return ask_for_active_desktop(bus_.get());
} catch (const Error&) {
  // The bus may have been restarted.
  bus_.reset();
  return std::nullopt;
}

}  // namespace ebbwork::rules
