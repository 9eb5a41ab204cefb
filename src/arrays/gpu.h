// GPUs for the arrays of a plain program, which links ebbwork::arrays_opencl for them.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "src/base/non_copyable.h"

namespace ebbwork::arrays {

class BackendScope;
class OpenclBackend;

enum class Use : std::uint8_t {
  kWhenFaster,  // by measurement, with the copies that it would take
  kAlways,      // for all that it can do
};

// While it lives, its thread's arrays may use a GPU. Make the first before any other thread starts.
// Arrays may outlive it.
class Gpu : NonCopyable {
public:
  // The GPU with the most memory. If there is none, the arrays stay on the CPU.
  explicit Gpu(Use use = Use::kWhenFaster);
  // Any device, by its number in `ebbwork devices`. Throws InputError if that cannot be used.
  explicit Gpu(int number, Use use = Use::kWhenFaster);
  ~Gpu();

  // Empty if there is none.
  [[nodiscard]] std::string name() const;

  // How often an array has gone to it or come back.
  [[nodiscard]] std::uint64_t copies() const;

private:
  Gpu(std::optional<int> number, Use use);

  std::shared_ptr<OpenclBackend> backend_;
  std::unique_ptr<BackendScope> scope_;
};

}  // namespace ebbwork::arrays
