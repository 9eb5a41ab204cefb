#include "governor/gui_rpc.h"

#include <common_defs.h>
#include <md5_file.h>

#include <algorithm>
#include <array>

#include "src/base/error.h"
#include "src/base/text.h"
#include "src/platform/files.h"
#include "src/platform/socket.h"
#include "src/protocol/client_state.h"

namespace ebbwork::governor {
namespace {

constexpr char kEndOfMessage = '\3';
constexpr Seconds kLongestWait{30};
constexpr std::size_t kLongestReply = 16 << 20;

// The text of the first field with that tag; empty if there is none.
std::string_view field_of(std::string_view reply, std::string_view tag) {
  for (const std::string_view line : split(reply, "\n")) {
    if (const protocol::ClientField field(line); field.tag == tag) return field.text;
  }
  return {};
}

ClientTask::State state_of(int active_task_state) {
  switch (active_task_state) {
    case PROCESS_EXECUTING:
      return ClientTask::State::kExecuting;
    case PROCESS_SUSPENDED:
      return ClientTask::State::kSuspended;
    case PROCESS_QUIT_PENDING:
    case PROCESS_ABORT_PENDING:
      return ClientTask::State::kEnding;
    default:
      return ClientTask::State::kWithoutProcess;
  }
}

void read_field(const protocol::ClientField& field, ClientTask& task) {
  const auto& [tag, text] = field;
  const auto number = [&field] { return parse_number(field.text).value_or(0); };
  const auto whole_number = [&number] { return static_cast<int>(std::clamp(number(), 0.0, 1e9)); };
  if (tag == "<name>") task.name = text;
  if (tag == "<name>" || tag == "<project_url>") task.id += text;
  if (tag == "<version_num>") task.version = text;
  if (tag == "<plan_class>") task.plan_class = text;
  if (tag == "<slot>") task.slot = whole_number();
  if (tag == "<pid>") task.pid = whole_number();
  if (tag == "<active_task_state>") task.state = state_of(whole_number());
  if (tag == "<scheduler_state>") task.is_scheduled = whole_number() == CPU_SCHED_SCHEDULED;
  if (tag == "<suspended_via_gui/>" || tag == "<project_suspended_via_gui/>")
    task.is_suspended_by_user = true;
  if (tag == "<scheduler_wait/>") task.is_postponed = true;
  if (tag == "<fraction_done>") task.fraction_done = number();
  if (tag == "<elapsed_time>") task.elapsed = Seconds(number());
  if (tag == "<current_cpu_time>") task.cpu_time = Seconds(number());
  if (tag == "<checkpoint_cpu_time>") task.cpu_time_at_checkpoint = Seconds(number());
}

}  // namespace

std::vector<ClientTask> parse_results(std::string_view reply) {
  std::vector<ClientTask> tasks;
  for (std::size_t begin = 0, end = 0; (end = reply.find('\n', begin)) != std::string_view::npos;
       begin = end + 1) {
    const protocol::ClientField field(reply.substr(begin, end - begin));
    if (field.tag == "<result>") tasks.emplace_back();
    if (!tasks.empty()) read_field(field, tasks.back());
  }
  return tasks;
}

// Debian ships BOINC's class for this without one of the headers that it needs.
GuiRpc::GuiRpc(int port)
    : socket_(connect_to_port(static_cast<std::uint16_t>(port)).value_or(Fd())) {
  if (!socket_) throw Error(fmt::format("no BOINC client answers on port {}", port));
}

std::string_view GuiRpc::call(std::string_view request) {
  const std::string message = fmt::format(
      "<boinc_gui_rpc_request>\n{}\n</boinc_gui_rpc_request>\n{}", request, kEndOfMessage);
  send_some(socket_, bytes_of(message), {});
  reply_.clear();
  const Instant deadline = now() + kLongestWait;
  std::array<std::byte, 32 << 10> buffer;  // NOLINT(*-member-init)
  std::deque<SharedFile> no_files;
  while (!reply_.ends_with(kEndOfMessage)) {
    wait_for({&socket_}, deadline);
    const std::optional<ByteView> more = receive_some(socket_, buffer, no_files);
    if (!more) throw Error("the client has closed the connection");
    if (now() >= deadline || reply_.size() > kLongestReply)
      throw Error("the client does not answer");
    reply_ += text_of(*more);
  }
  return reply_;
}

// The client, too, takes the first line as it stands, apart from the space around it.
void GuiRpc::authorize(const fs::path& password_file) {
  const Bytes contents = read_file(password_file, 1 << 20);
  const std::string password(trim(text_of(contents).substr(0, text_of(contents).find('\n'))));
  const std::string hash =
      md5_string(std::string(field_of(call("<auth1/>"), "<nonce>")) + password);
  if (call(fmt::format("<auth2>\n<nonce_hash>{}</nonce_hash>\n</auth2>", hash))
          .find("<authorized/>") == std::string_view::npos) {
    throw InputError(password_file, "the client refuses the password in this file");
  }
}

std::vector<ClientTask> GuiRpc::active_tasks() {
  return parse_results(call("<get_results>\n<active_only>1</active_only>\n</get_results>"));
}

ClientMode GuiRpc::mode(Work work) {
  const std::string_view reply = call("<get_cc_status/>");
  const auto number = [&](std::string_view ending) {
    const std::string tag = fmt::format("<{}_mode{}>", work == Work::kAll ? "task" : "gpu", ending);
    return parse_number(field_of(reply, tag)).value_or(0);
  };
  const auto setting = [&](std::string_view ending) {
    const double value = number(ending);
    if (value < RUN_MODE_ALWAYS || value > RUN_MODE_NEVER)
      throw Error("the client gives no run mode");
    return static_cast<ClientMode::Setting>(value);
  };
  return {setting(""), setting("_perm"), Seconds(number("_delay"))};
}

void GuiRpc::set_mode(Work work, ClientMode::Setting setting, Seconds duration) {
  static_assert(ClientMode::kRunAlways == RUN_MODE_ALWAYS &&
                ClientMode::kRunNever == RUN_MODE_NEVER);
  constexpr std::array kNames = {"always", "auto", "never"};
  const std::string request =
      fmt::format("<set_{0}_mode>\n<{1}/>\n<duration>{2:f}</duration>\n</set_{0}_mode>",
                  work == Work::kAll ? "run" : "gpu", kNames.at(setting - ClientMode::kRunAlways),
                  duration.count());
  if (call(request).find("<success/>") == std::string_view::npos)
    throw Error("the client refuses to change its run mode");
}

}  // namespace ebbwork::governor
