// How arrays use a device, without linking OpenCL.
#pragma once

#include <array>
#include <memory>
#include <variant>

#include "kernels/fold/fold.h"
#include "kernels/multiply/multiply.h"
#include "kernels/sort/sort.h"
#include "src/arrays/batch_operations.h"
#include "src/base/non_copyable.h"
#include "src/platform/clock.h"

namespace ebbwork::arrays {

using Problem = std::variant<kernels::SortProblem, kernels::FoldProblem, kernels::MultiplyProblem,
                             kernels::LinalgProblem>;

// How many times as long as its representative a problem takes.
double scale_of(const Problem& problem);

class Backend;

// It keeps its backend alive.
class DeviceMemory : public Polymorphic {
public:
  [[nodiscard]] virtual const Backend& backend() const = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  virtual void read(std::span<std::byte> bytes, std::size_t offset) const = 0;
};

class Backend : public Polymorphic {
public:
  using Memory = std::shared_ptr<const DeviceMemory>;

  // The bytes in the largest array of that type that it can take.
  [[nodiscard]] virtual std::size_t room(kernels::Element element) = 0;
  // Whether it gets every operation that it has room for, however slow it is.
  [[nodiscard]] virtual bool is_always_used() const = 0;

  // These times are measured, and the first call may have to make the measurement.
  virtual Seconds time_to_copy(std::size_t bytes) = 0;
  virtual Seconds time_for(Problem problem) = 0;

  virtual Memory upload(ByteView bytes) = 0;
  // `user` may be null. Only a product reads `b`.
  virtual Memory run(const Problem& problem, const kernels::OperatorText* user,
                     const DeviceMemory& a, const DeviceMemory& b) = 0;
  // The results, the vectors if any, and the statuses. Only a problem with sides reads them.
  virtual std::array<Memory, 3> run_batch(const kernels::LinalgProblem& problem,
                                          const DeviceMemory& matrices,
                                          const DeviceMemory& sides) = 0;
  // `given` may be null.
  virtual Memory generate(const detail::Filling& filling, const DeviceMemory* given) = 0;

  // Returns a backend on the same device, for another thread.
  virtual std::shared_ptr<Backend> another_queue() = 0;
};

// Offers a backend, or with null the CPU alone, to the arrays of the thread that makes it. Scopes
// may end in any order, and on any thread.
class BackendScope : NonCopyable {
public:
  explicit BackendScope(std::shared_ptr<Backend> backend);

  // The backend of the calling thread's newest living scope. It may be null.
  static std::shared_ptr<Backend> current();

  // Takes that backend out of its scope.
  static void withdraw_current();

private:
  std::shared_ptr<std::shared_ptr<Backend>> offer_;
};

}  // namespace ebbwork::arrays
