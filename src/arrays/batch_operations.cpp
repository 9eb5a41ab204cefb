#include "src/arrays/batch_operations.h"

#include "src/arrays/operations.h"
#include "src/arrays/placement.h"

namespace ebbwork::arrays::detail {
namespace {

using kernels::LinalgProblem;
using kernels::OperandBytes;
using kernels::Operands;

LinalgProblem sized(LinalgProblem problem, BatchShape a, const RawBatch* sides) {
  const bool packed = problem.triangle.packed;
  const BatchShape b = sides != nullptr ? BatchShape(sides->shape) : BatchShape{a.count, a.rows, 0};
  const std::string matrices = fmt::format("{} matrices of {} by {}", a.count, a.rows, a.columns);
  if (!packed && a.rows != a.columns) throw Error(matrices + " are not square");
  if (a.count != b.count ||
      (packed ? a.rows * a.columns != b.rows * (b.rows + 1) / 2 : a.rows != b.rows)) {
    throw Error(fmt::format("{}{} do not go with {} right-hand sides of {} by {}", matrices,
                            packed ? ", as packed triangles," : "", b.count, b.rows, b.columns));
  }
  check_limits(b.rows, b.columns);
  problem.count = problem.total = a.count;
  problem.size = b.rows;
  problem.columns = b.columns;
  return problem;
}

std::span<std::byte> room_in(Storage& storage, std::size_t bytes) {
  if (!storage.is_on_host() || storage.size() != bytes) storage = Storage(many_zeros(bytes));
  return storage.write();
}

void run_in_pieces(Backend& backend, const LinalgProblem& problem, const Operands& all,
                   std::size_t most) {
  for (std::size_t first = 0; first < problem.count; first += most) {
    const std::size_t count = std::min(most, problem.count - first);
    run_round_trip(backend, problem.with_count(count), problem.bytes().part(all, first, count));
  }
}

}  // namespace

std::size_t BatchShape::bytes(NumberType type) const {
  const Element part = type.single ? Element::kFloat : Element::kDouble;
  const std::size_t parts = Shape{rows, columns}.bytes(part) / bytes_in(part);
  return Shape{count, type.complex ? 2 * parts : parts}.bytes(part);
}

RawBatch generate(const Filling& filling, FillOnCpu on_cpu, const Storage& given) {
  // A device takes longer to start than the CPU takes for this.
  constexpr std::size_t kLeastForDevice = std::size_t{1} << 20;
  const BatchShape shape = filling.shape;
  const std::size_t bytes = shape.bytes(filling.type);
  if (bytes == 0) return {shape, {}};
  const std::shared_ptr<Backend> backend = BackendScope::current();
  const std::size_t each = bytes / shape.count;
  const std::size_t most = backend ? matrices_that_fit(*backend, each) : 0;
  const bool worthwhile = bytes >= kLeastForDevice && most >= shape.count;
  if (most == 0 || !(worthwhile || backend->is_always_used())) {
    Bytes values = many_zeros(bytes);
    on_cpu(filling, array_of<const double>(given.read()).data(), values);
    return {shape, Storage(std::move(values))};
  }

  const DeviceMemory* const numbers = given.size() > 0 ? &given.read_on(*backend) : nullptr;
  if (most >= shape.count) return {shape, Storage(backend->generate(filling, numbers))};
  Bytes values = many_zeros(bytes);
  for (std::size_t first = 0; first < shape.count; first += most) {
    Filling piece = filling;
    piece.first += first;
    piece.shape.count = std::min(most, shape.count - first);
    backend->generate(piece, numbers)
        ->read(std::span(values).subspan(first * each, piece.shape.count * each), 0);
  }
  return {shape, Storage(std::move(values))};
}

void check_limits(std::size_t rows, std::size_t sides) {
  constexpr std::size_t kMostRows = kernels::kLargestSide;
  constexpr std::size_t kMostElements = kMostRows * kMostRows;
  if (rows > kMostRows)
    throw InputError("", fmt::format("a matrix may have at most {} rows, not {}", kMostRows, rows));
  if (rows > 0 && sides > kMostElements / rows) {
    throw InputError(
        "", fmt::format("the right-hand sides of a matrix may have {} elements, not {} by {}",
                        kMostElements, rows, sides));
  }
}

void compute(LinalgProblem problem, const RawBatch& matrices, const RawBatch* sides,
             RawResults& results) {
  problem = sized(problem, matrices.shape, sides);
  const std::size_t count = problem.count;
  const std::size_t n = problem.size;
  const OperandBytes bytes = problem.bytes();
  results.values.shape = sides != nullptr ? BatchShape(sides->shape)
                                          : BatchShape{count, n, problem.has_eigenvalues() ? 1 : n};
  results.vectors.shape = problem.vectors ? BatchShape{count, n, n} : BatchShape();
  if (count * bytes.result == 0) {
    results = {{results.values.shape, {}}, {results.vectors.shape, {}}, Storage(Bytes(count))};
    return;
  }

  const Storage& a = matrices.storage;
  const Storage& b = sides != nullptr ? sides->storage : a;
  Request request{problem, Element::kDouble, nullptr, {&a}, count * bytes.output()};
  if (sides != nullptr) request.operands.push_back(&b);
  const std::shared_ptr<Backend> backend = BackendScope::current();
  std::size_t most = backend ? matrices_that_fit(*backend, problem) : 0;
  if (most > 0 && !goes_to(*backend, request)) most = 0;
  if (most >= count) {
    const auto [values, vectors, statuses] =
        backend->run_batch(problem, a.read_on(*backend), b.read_on(*backend));
    results = {{results.values.shape, Storage(values)},
               {results.vectors.shape, Storage(vectors)},
               Storage(statuses)};
    return;
  }

  const Operands all{a.read(), sides != nullptr ? b.read() : ByteView(),
                     room_in(results.values.storage, count * bytes.result),
                     room_in(results.vectors.storage, count * bytes.vectors),
                     array_of<kernels::Status>(room_in(results.statuses, count))};
  if (most > 0) {
    run_in_pieces(*backend, problem, all, most);
  } else {
    run_on_cpu(problem, problem, all);
  }
}

}  // namespace ebbwork::arrays::detail
