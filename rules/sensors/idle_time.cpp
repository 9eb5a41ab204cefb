// The time since the user last touched the machine.
//
// Only a program on the user's desktop can know that exactly. The idle_detect daemon is one, and
// publishes it in shared memory. Without the daemon, we ask logind whether the desktop has become
// idle or locked, which happens some minutes after the last input. We also look at the terminals,
// but only on a machine with no mouse: elsewhere a user who is playing a game would seem to be
// away.
#include "rules/sensors/idle_time.h"

#include "rules/sensors/sensors.h"
#include "src/base/serial.h"
#include "src/platform/file_stamp.h"
#include "src/platform/kernel_files.h"
#include "src/platform/library.h"

namespace ebbwork::rules {
namespace {

// A connection or a message of sd-bus(3).
using BusObject = std::shared_ptr<void>;

// It is loaded at run time, since the executables also have to start on machines that lack it.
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

// Reads the next value of a message. `type` is its letter in a D-Bus signature.
template <class T>
T read_value(const BusObject& message, char type) {
  T value{};
  call_sd_bus("sd_bus_message_read_basic", message.get(), type, static_cast<void*>(&value));
  return value;
}

std::string read_string(const BusObject& message, char type = 's') {
  const char* const text = read_value<const char*>(message, type);
  return text != nullptr ? text : "";
}

// A connection to systemd-logind over the system's D-Bus, which any user may open.
class Logind {
public:
  // The session on the machine's own screen. Returns nothing if that is not graphical, or if
  // libsystemd or logind is missing.
  std::optional<DesktopSession> active_desktop() try {
    if (void* bus = nullptr; !bus_) {
      call_sd_bus("sd_bus_open_system", &bus);
      bus_.reset(bus, [](void* open) { libsystemd().call<void*>("sd_bus_close_unref", open); });
    }
    const BusObject active = property("/org/freedesktop/login1/seat/seat0",
                                      "org.freedesktop.login1.Seat", "ActiveSession", "(so)");
    call_sd_bus("sd_bus_message_enter_container", active.get(), 'r', "so");
    return read_string(active).empty() ? std::nullopt : describe_session(read_string(active, 'o'));
  } catch (const Error&) {
    // The bus may have been restarted, so the next call connects again.
    bus_.reset();
    return std::nullopt;
  }

private:
  BusObject property(const std::string& object, const char* interface, const char* name,
                     const char* signature) const {
    void* message = nullptr;
    call_sd_bus("sd_bus_get_property", bus_.get(), "org.freedesktop.login1", object.c_str(),
                interface, name, static_cast<void*>(nullptr), &message, signature);
    return {message, [](void* reply) { libsystemd().call<void*>("sd_bus_message_unref", reply); }};
  }

  [[nodiscard]] std::optional<DesktopSession> describe_session(const std::string& session) const {
    const auto get = [&](const char* name, const char* signature) {
      return property(session, "org.freedesktop.login1.Session", name, signature);
    };
    if (!is_among(read_string(get("Type", "s")), "x11 wayland mir")) return std::nullopt;
    return DesktopSession{
        .locked = read_value<int>(get("LockedHint", "b"), 'b') != 0 ||
                  read_string(get("Class", "s")) == "greeter",
        .idle = read_value<int>(get("IdleHint", "b"), 'b') != 0,
        .idle_changed =
            static_cast<double>(read_value<std::uint64_t>(get("IdleSinceHint", "t"), 't')) / 1e6};
  }

  BusObject bus_;
};

// The next three functions return the Unix time of the last input, or kUnknown.

// The daemon publishes the time of its last update, and then that of the last input.
double input_by_daemon(const fs::path& root, double time) {
  const std::string bytes = read_text(root / "dev/shm/idle_detect_shmem");
  if (bytes.size() < 2 * sizeof(std::int64_t)) return kUnknown;
  serial::Reader times(bytes_of(bytes));
  const double age = time - static_cast<double>(times.next<std::int64_t>());
  const auto input = static_cast<double>(times.next<std::int64_t>());

  return age <= 60 && age >= -10 && input > 0 ? input : kUnknown;
}

// The kernel notes a terminal's last input as its time of access, to within 8 s.
double input_by_terminals(const fs::path& root) {
  if (!entries_of(root / "sys/class/input", "mouse").empty()) return kUnknown;
  std::vector<fs::path> terminals = entries_of(root / "dev/pts");
  for (const char* name : {"tty1", "tty2", "tty3", "tty4", "tty5", "tty6", "ttyS0"}) {
    terminals.push_back(root / "dev" / name);
  }
  return highest_of(terminals, [](const fs::path& terminal) {
    const std::optional<WallTime> input = last_access(terminal);
    return input && terminal.filename() != "ptmx" ? input->time_since_epoch().count() : kUnknown;
  });
}

double input_by_desktop(const Query& query, double unix_time) {
  // Asking a logind that is not running would start it.
  const bool has_seat = !read_text(query.root / "run/systemd/seats/seat0").empty();
  return query.kept<DesktopActivity>().last_input(
      has_seat ? query.kept<Logind>().active_desktop() : std::nullopt, unix_time);
}

double idle_seconds(const Query& query) {
  const double unix_time = query.moment.wall.time_since_epoch().count();
  double input = input_by_daemon(query.root, unix_time);
  if (!known(input)) {
    input = highest(input_by_desktop(query, unix_time), input_by_terminals(query.root));
  }
  return known(input) ? std::max(unix_time - input, 0.0) : kUnknown;
}

}  // namespace

double DesktopActivity::last_input(const std::optional<DesktopSession>& desktop, double unix_time) {
  locked_since_ = desktop && desktop->locked ? std::fmin(locked_since_, unix_time) : kUnknown;
  // Some desktops never report that they are idle, so "not idle" means nothing until one has.
  if (!desktop || desktop->idle_changed == 0) return locked_since_;
  return std::fmin(locked_since_, desktop->idle ? desktop->idle_changed : unix_time);
}

extern SensorList idle_time_sensors() {
  return {{.name = "idleTime",
           .type = Type::kDuration,
           .read = idle_seconds,
           .thread = "desktop",
           .needs = "a desktop that has told logind that it was idle, or the idle_detect daemon"}};
}

}  // namespace ebbwork::rules
