#include "src/arrays/storage.h"

#include "src/arrays/backend.h"

namespace ebbwork::arrays {

std::size_t Storage::size() const {
  return device_ ? device_->size() : host_.size();
}

bool Storage::is_on(const Backend& backend) const {
  return device_ && &device_->backend() == &backend;
}

const DeviceMemory& Storage::read_on(Backend& backend) const {
  if (!is_on(backend)) device_ = backend.upload(read());
  return *device_;
}

void Storage::copy_out(std::span<std::byte> bytes, std::size_t offset) const {
  if (is_on_host()) {
    std::ranges::copy(ByteView(host_).subspan(offset, bytes.size()), bytes.begin());
  } else {
    device_->read(bytes, offset);
  }
}

void Storage::download() const {
  Bytes bytes(device_->size());
  device_->read(bytes, 0);
  host_ = std::move(bytes);
}

}  // namespace ebbwork::arrays
