// The arrays of ebbwork.h.

#include "bindings/c/cpu_planner.h"
#include "bindings/c/devices.h"
#include "bindings/c/memory.h"
#include "bindings/c/operators/associativity.h"
#include "src/arrays/operations.h"
#include "src/planner/scope.h"

struct ebbwork_array {                                // NOLINT(readability-identifier-naming)
  std::shared_ptr<ebbwork::bindings::Device> device;  // null for the CPU
  ebbwork::kernels::Element element;
  ebbwork::arrays::Storage storage;

  [[nodiscard]] std::size_t size() const { return storage.size() / bytes_in(element); }
};

namespace ebbwork::bindings {
namespace {

using arrays::Storage;
using arrays::detail::Custom;

Element element_for(int type) {
  if (type == EBBWORK_INT32) return Element::kInt;
  if (type == EBBWORK_INT64) return Element::kLong;
  if (type == EBBWORK_FLOAT32) return Element::kFloat;
  if (type == EBBWORK_FLOAT64) return Element::kDouble;
  refuse("an array holds integers or real numbers, and {} is no such type", type);
}

// While it lives, the thread's operations run on that device.
class OnDevice {
public:
  explicit OnDevice(std::shared_ptr<Device> device)
      : device_(std::move(device)),
        lock_(device_ ? device_->lock() : std::unique_lock<std::mutex>()),
        backend_scope_(device_ ? device_->backend() : nullptr) {}

  // Makes an array, and moves its storage to the device if that can hold it.
  [[nodiscard]] ebbwork_array* array_from(Element element, Storage storage) const {
    const std::size_t bytes = storage.size();
    if (device_ && bytes > 0 && storage.is_on_host() && bytes <= device_->backend()->room(element))
      storage = Storage(device_->backend()->upload(storage.read()));
    return new ebbwork_array{device_, element, std::move(storage)};
  }

private:
  std::shared_ptr<Device> device_;
  std::unique_lock<std::mutex> lock_;
  arrays::BackendScope backend_scope_;
  planner::Scope planner_scope_{cpu_planner()};
};

// A device combines elements in any grouping. With an operator such as a - b, only the CPU gives
// the right result, as it works from the first element to the last.
bool is_for_device(const ebbwork_array& array, const Operator& combine) {
  return array.device && array.size() > 0 && seems_associative(combine);
}

// It does not depend on the order of the elements.
Bytes checksum_of(const Storage& values, Element element) {
  const Element bits = bytes_in(element) == 4 ? Element::kUint : Element::kUlong;
  return copy_of(arrays::detail::reduce(values, bits, nullptr).read());
}

Storage sorted_by(const ebbwork_array& array, const char* text) {
  Storage values = array.storage;
  if (text == nullptr) {
    arrays::detail::sort(values, array.element, nullptr);
    return values;
  }
  const Operator before(text, array.element, Operator::Gives::kCondition);
  const Custom custom{before.for_opencl(),
                      [&](ByteView /*in*/, std::span<std::byte> out) { before.sort(out); }};
  arrays::detail::sort(values, array.element, &custom);
  // A device's merge loses elements if the order contradicts itself, as one with a tolerance does.
  if (!values.is_on_host() &&
      checksum_of(values, array.element) != checksum_of(array.storage, array.element)) {
    values = array.storage;
    before.sort(values.write());
  }
  return values;
}

Storage scanned_by(const ebbwork_array& array, const char* text) {
  Storage values = array.storage;
  if (text == nullptr) {
    arrays::detail::scan(values, array.element, nullptr);
    return values;
  }
  const Operator combine(text, array.element, Operator::Gives::kElement);
  const Custom custom{combine.for_opencl(),
                      [&](ByteView /*in*/, std::span<std::byte> out) { combine.scan(out); }};
  if (is_for_device(array, combine)) {
    arrays::detail::scan(values, array.element, &custom);
  } else {
    combine.scan(values.write());
  }
  return values;
}

// `first` is one element, or empty.
Bytes reduced_by(const ebbwork_array& array, const char* text, ByteView first) {
  const Operator combine(text != nullptr ? text : "a + b", array.element,
                         Operator::Gives::kElement);
  const Custom custom{combine.for_opencl(), [&](ByteView in, std::span<std::byte> out) {
                        std::ranges::copy(combine.reduce({}, in), out.begin());
                      }};
  if (text != nullptr && !is_for_device(array, combine))
    return combine.reduce(first, array.storage.read());
  const Storage total =
      arrays::detail::reduce(array.storage, array.element, text != nullptr ? &custom : nullptr);
  return combine.reduce(first, total.read());
}

void check_factors(const ebbwork_array& a, const ebbwork_array& b, std::size_t rows,
                   std::size_t inner, std::size_t columns) {
  if (a.element != b.element) refuse("the factors are of different types");
  if (a.device != b.device) refuse("the factors are on different devices");
  if (a.size() != checked_product(rows, inner) || b.size() != checked_product(inner, columns)) {
    refuse("arrays of {} and {} elements are not matrices of {} by {} and of {} by {}", a.size(),
           b.size(), rows, inner, inner, columns);
  }
  checked_product(checked_product(rows, columns), bytes_in(a.element));
}

}  // namespace
}  // namespace ebbwork::bindings

using namespace ebbwork::bindings;

int ebbwork_array_create(ebbwork_device* device, int type, size_t size, const void* values,
                         ebbwork_array** array) {
  return guarded([&] {
    ebbwork_array*& made = required(array, "array");
    const Element element = element_for(type);
    Storage storage(ebbwork::copy_of(bytes_at(values, "values", size, bytes_in(element))));
    const OnDevice on_device(device != nullptr ? device->device : nullptr);
    made = on_device.array_from(element, std::move(storage));
  });
}

void ebbwork_array_free(ebbwork_array* array) {
  if (array != nullptr && !(array->device && has_lost_opencl())) delete array;
}

int ebbwork_array_read(const ebbwork_array* array, size_t first, size_t count, void* values) {
  return guarded([&] {
    const std::size_t size = required(array, "array").size();
    if (first > size || count > size - first)
      refuse("an array of {} elements does not have {} from index {} on", size, count, first);
    const std::size_t each = bytes_in(array->element);
    const OnDevice on_device(array->device);
    if (count > 0) array->storage.copy_out(bytes_at(values, "values", count, each), first * each);
  });
}

int ebbwork_array_sort(const ebbwork_array* array, const char* before, ebbwork_array** sorted) {
  return guarded([&] {
    ebbwork_array*& made = required(sorted, "sorted");
    const OnDevice on_device(required(array, "array").device);
    made = on_device.array_from(array->element, sorted_by(*array, before));
  });
}

int ebbwork_array_scan(const ebbwork_array* array, const char* combine, ebbwork_array** results) {
  return guarded([&] {
    ebbwork_array*& made = required(results, "results");
    const OnDevice on_device(required(array, "array").device);
    made = on_device.array_from(array->element, scanned_by(*array, combine));
  });
}

int ebbwork_array_reduce(const ebbwork_array* array, const char* combine, const void* first,
                         void* result) {
  return guarded([&] {
    const std::size_t each = bytes_in(required(array, "array").element);
    const std::span out = bytes_at(result, "result", 1, each);
    const OnDevice on_device(array->device);
    const std::span start = bytes_at(first, "first", first != nullptr ? 1 : 0, each);
    std::ranges::copy(reduced_by(*array, combine, start), out.begin());
  });
}

int ebbwork_array_multiply(const ebbwork_array* a, const ebbwork_array* b, size_t rows,
                           size_t inner, size_t columns, ebbwork_array** product) {
  return guarded([&] {
    ebbwork_array*& made = required(product, "product");
    check_factors(required(a, "a"), required(b, "b"), rows, inner, columns);
    const OnDevice on_device(a->device);
    made = on_device.array_from(
        a->element, ebbwork::arrays::detail::multiply(a->storage, {rows, inner}, b->storage,
                                                      {inner, columns}, a->element));
  });
}
