#include "src/platform/terminal.h"

#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>

#include "src/platform/posix.h"

namespace ebbwork {
namespace {

// The second screen, with no cursor and no wrapping of long lines.
constexpr std::string_view kEnterScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l";
constexpr std::string_view kLeaveScreen = "\x1b[m\x1b[?7h\x1b[?25h\x1b[?1049l";

// A signal's handler needs these.
termios usual_modes{};
bool has_keyboard = false;

void put(std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = TEMP_FAILURE_RETRY(write(STDOUT_FILENO, text.data(), text.size()));
    if (written <= 0) return;
    text.remove_prefix(static_cast<std::size_t>(written));
  }
}

void take_terminal() {
  has_keyboard = tcgetattr(STDIN_FILENO, &usual_modes) == 0;
  termios modes = usual_modes;
  modes.c_lflag &= ~static_cast<tcflag_t>(ICANON | ECHO);
  modes.c_cc[VMIN] = 1;
  modes.c_cc[VTIME] = 0;
  if (has_keyboard) tcsetattr(STDIN_FILENO, TCSANOW, &modes);
  put(kEnterScreen);
}

void restore_terminal() {
  put(kLeaveScreen);
  if (has_keyboard) tcsetattr(STDIN_FILENO, TCSANOW, &usual_modes);
}

void restore_and_end(int number) {
  restore_terminal();
  (void)raise(number);
}

void handle_fatal_signals(void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = static_cast<int>(SA_RESETHAND);
  for (const int number : kCrashes) sigaction(number, &action, nullptr);
  for (const int number : {SIGQUIT, SIGPIPE, SIGXCPU}) sigaction(number, &action, nullptr);
}

std::vector<int> keys_in(std::string_view typed) {
  // Each of these follows an escape and a "[" or an "O".
  constexpr auto kCodes =
      std::to_array<std::pair<std::string_view, int>>({{"A", FullScreen::kUp},
                                                       {"B", FullScreen::kDown},
                                                       {"5~", FullScreen::kPageUp},
                                                       {"6~", FullScreen::kPageDown},
                                                       {"H", FullScreen::kHome},
                                                       {"1~", FullScreen::kHome},
                                                       {"F", FullScreen::kEnd},
                                                       {"4~", FullScreen::kEnd}});
  std::vector<int> keys;
  while (!typed.empty()) {
    if (typed.front() != '\x1b' || typed.size() < 3) {
      keys.push_back(static_cast<unsigned char>(typed.front()));
      typed.remove_prefix(1);
      continue;
    }
    const std::size_t end = std::min(typed.find_first_not_of("0123456789;", 2), typed.size() - 1);
    for (const auto& [code, key] : kCodes) {
      if (typed.substr(2, end - 1) == code) keys.push_back(key);
    }
    typed.remove_prefix(end + 1);
  }
  return keys;
}

}  // namespace

FullScreen::FullScreen() : resized_(watch_signals({SIGWINCH})) {
  take_terminal();
  handle_fatal_signals(restore_and_end);
  if (has_keyboard) keyboard_ = Fd(dup(STDIN_FILENO));
}

FullScreen::~FullScreen() {
  handle_fatal_signals(SIG_DFL);
  restore_terminal();
}

FullScreen::Size FullScreen::size() {
  winsize size{};
  ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 && size.ws_row > 0 ? Size{size.ws_col, size.ws_row} : Size{80, 24};
}

void FullScreen::draw(const std::vector<std::string>& lines, std::size_t heading) {
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    text += "\x1b[" + std::to_string(i + 1) + "H\x1b[2K" + (i == heading ? "\x1b[7m" : "") +
            lines[i] + "\x1b[m";
  }
  put(text);
}

std::vector<int> FullScreen::wait(Waitable other, Instant deadline) {
  std::array events = {Waitable{&keyboard_}, Waitable{&resized_}, pause_.waitable(), other};
  wait_for_any(events, deadline);
  std::array<char, 512> buffer{};
  while (read(resized_.get(), buffer.data(), buffer.size()) > 0) {
  }
  if (PauseSignal::pending()) {
    restore_terminal();
    PauseSignal::obey();
    take_terminal();
    return {};
  }
  if (!events[0].ready) return {};
  const ssize_t count = read(keyboard_.get(), buffer.data(), buffer.size());
  if (count <= 0) keyboard_ = Fd();
  return keys_in({buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))});
}

}  // namespace ebbwork
