#include "dispatcher/checkpoint.h"

#include "src/base/serial.h"

namespace ebbwork::dispatcher {
namespace {

constexpr std::string_view kMagic = "ebbwork checkpoint\n";
constexpr std::uint32_t kFormat = 2;

}  // namespace

Bytes pack_checkpoint(const Checkpoint& checkpoint) {
  Bytes bytes = copy_of(bytes_of(kMagic));
  append(bytes, encode(kFormat, checkpoint));
  append(bytes, encode(hash_of(bytes)));
  return bytes;
}

Checkpoint unpack_checkpoint(ByteView bytes) {
  if (!text_of(bytes).starts_with(kMagic)) throw Error("it is not an ebbwork checkpoint");
  serial::Reader reader(bytes.subspan(kMagic.size()));
  const auto format = reader.next<std::uint32_t>();
  if (format < 1 || format > kFormat) {
    throw Error(
        fmt::format("it has format {}, and this version reads up to format {}", format, kFormat));
  }
  auto checkpoint = reader.next<Checkpoint>();
  if (format == 1) checkpoint.algorithm = Hasher::Algorithm::kFnv;
  const auto hash = reader.next<std::uint64_t>();
  reader.expect_end();
  if (hash != hash_of(bytes.first(bytes.size() - sizeof hash), Hasher(checkpoint.algorithm))) {
    throw Error("it is damaged");
  }
  return checkpoint;
}

}  // namespace ebbwork::dispatcher
