#include "src/device/opencl/kernel_cache.h"

#include "src/base/serial.h"

namespace ebbwork::opencl {

Kernel& KernelCache::get(const char* name, std::size_t items,
                         std::initializer_list<std::string_view> sources,
                         const std::string& options) {
  Hasher key;
  key.add(encode(std::string(name), items, options));
  for (const std::string_view source : sources) key.add(bytes_of(source));
  if (const auto built = kernels_.find(key.value()); built != kernels_.end()) return built->second;
  return kernels_.try_emplace(key.value(), queue_->context().program(sources, options), name, items)
      .first->second;
}

}  // namespace ebbwork::opencl
