#include "src/ipc/channel.h"

#include <array>

namespace ebbwork::ipc {
namespace {

struct FrameHeader {
  static constexpr std::size_t kSize = 8;

  std::uint16_t version = kVersion;
  std::uint16_t files = 0;
  std::uint32_t size = 0;

  static auto fields(auto& self) { return std::tie(self.version, self.files, self.size); }
};

}  // namespace

void FrameStream::post_frame(serial::Writer message) {
  const Bytes body = message.take();
  const std::vector<SharedFile>& files = message.files();
  if (body.size() > kWidest.body_bytes || outgoing_files_.size() + files.size() > kWidest.files) {
    throw Error("a message is too large");
  }
  append(outgoing_, encode(FrameHeader{.files = static_cast<std::uint16_t>(files.size()),
                                       .size = static_cast<std::uint32_t>(body.size())}));
  append(outgoing_, body);
  outgoing_files_.insert(outgoing_files_.end(), files.begin(), files.end());
  flush();
}

void FrameStream::flush() {
  while (sent_ < outgoing_.size()) {
    const std::size_t sent =
        send_some(socket_, ByteView(outgoing_).subspan(sent_), outgoing_files_);
    if (sent == 0) return;
    sent_ += sent;
    outgoing_files_.clear();
  }
  outgoing_.clear();
  sent_ = 0;
}

// It reads whatever arrives meanwhile, because unread data would end each wait at once.
void FrameStream::flush_all() {
  for (; backed_up(); flush()) {
    if (!read_more()) wait_for(waitable(), kNever);
  }
}

std::optional<FrameStream::Frame> FrameStream::receive_frame(Instant deadline) {
  for (;; flush()) {
    if (std::optional<Frame> frame = take_frame()) return frame;
    if (read_more()) continue;
    if (closed_ || now() >= deadline) return std::nullopt;
    wait_for(waitable(), deadline);
  }
}

bool FrameStream::read_more() {
  std::array<std::byte, 4096> buffer{};
  const std::optional<ByteView> bytes = receive_some(socket_, buffer, incoming_files_);
  closed_ = !bytes;
  if (!bytes) return false;
  if (incoming_files_.size() > 2 * bounds_.files) throw Error("the peer sent too many files");
  append(incoming_, *bytes);
  return !bytes->empty();
}

std::optional<FrameStream::Frame> FrameStream::take_frame() {
  if (incoming_.size() < FrameHeader::kSize) return std::nullopt;
  const auto header = decode<FrameHeader>(ByteView(incoming_).first(FrameHeader::kSize));
  if (header.version != kVersion) {
    throw Error(
        fmt::format("the peer speaks protocol version {}, not {}", header.version, kVersion));
  }
  if (header.size > bounds_.body_bytes) throw Error("the peer sent a message that is too large");
  if (incoming_.size() < FrameHeader::kSize + header.size) return std::nullopt;
  if (incoming_files_.size() < header.files) {
    throw TransientError(
        "the files of a message did not arrive; the limit on open files may be too low");
  }

  const auto body = incoming_.begin() + FrameHeader::kSize;
  const auto last_file = incoming_files_.begin() + header.files;
  Frame frame{{body, body + header.size}, {incoming_files_.begin(), last_file}};
  incoming_.erase(incoming_.begin(), body + header.size);
  incoming_files_.erase(incoming_files_.begin(), last_file);
  return frame;
}

}  // namespace ebbwork::ipc
