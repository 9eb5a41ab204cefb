#pragma once

#include <memory>

#include "src/base/bytes.h"

namespace ebbwork::arrays {

class Backend;
class DeviceMemory;

// An array's bytes: on the host, on a device, or on both. They move when a side reads them.
class Storage {
public:
  Storage() = default;
  explicit Storage(Bytes bytes) : host_(std::move(bytes)) {}
  explicit Storage(std::shared_ptr<const DeviceMemory> memory) : device_(std::move(memory)) {}

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] bool is_on_host() const { return !device_ || !host_.empty(); }
  [[nodiscard]] bool is_on(const Backend& backend) const;

  [[nodiscard]] ByteView read() const {
    if (!is_on_host()) download();
    return host_;
  }
  [[nodiscard]] std::span<std::byte> write() {
    if (!is_on_host()) download();
    if (device_) device_.reset();
    return host_;
  }
  // Moves only those bytes.
  void copy_out(std::span<std::byte> bytes, std::size_t offset) const;
  [[nodiscard]] const DeviceMemory& read_on(Backend& backend) const;

private:
  void download() const;

  mutable Bytes host_;
  // It never changes, so copies of an array share it.
  mutable std::shared_ptr<const DeviceMemory> device_;
};

}  // namespace ebbwork::arrays
