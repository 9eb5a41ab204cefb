// Batched linear algebra, through the SDK's arrays. See tests/bench/linalg.py.

#include <fmt/format.h>
#include <sys/resource.h>

#include "../openblas.h"
#include "../timing.h"
#include "peers.h"
#include "src/arrays/batch.h"
#include "src/arrays/gpu.h"
#include "src/arrays/stream.h"

namespace ebbwork::arrays {
namespace {

using test::Task;

EBBWORK_GENERATOR(noise, {
  ulong bits = ((matrix * 16384 + row) * 16384 + column + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
  bits = (bits ^ (bits >> 32)) * 0xD6E8FEB86659FD93;
  re = (int)(bits >> 32) / 2147483648.0;
  im = (int)bits / 2147483648.0;
});

// Numbers the right-hand sides apart from the matrices.
constexpr std::uint64_t kSides = std::uint64_t{1} << 32;

template <class Any>
void require_success(const Any& results) {
  if (std::ranges::count(results.statuses(), Status::kOk) != std::ssize(results.statuses())) {
    throw Error("a matrix is flagged");
  }
}

// A task on a batch of random matrices.
template <Scalar T>
struct OurJob {
  OurJob(Task given, std::size_t count, std::size_t n)
      : task(given), a(count, n, n, noise), b(count, n, 1, noise, kSides) {}

  void run() {
    const bool with_vectors = task == Task::kHermitianVectors || task == Task::kGeneralVectors;
    const Vectors wanted = with_vectors ? Vectors::kYes : Vectors::kNo;
    if (task == Task::kInverse) {
      general = inverse(a, std::move(general));
    } else if (task == Task::kSolve) {
      general = solve(a, b, std::move(general));
    } else if (task >= Task::kGeneralValues) {
      general = eigenvalues(a, wanted, std::move(general));
    } else {
      hermitian = hermitian_eigenvalues(a, wanted, std::move(hermitian));
    }
  }

  void verify() const {
    require_success(general);
    require_success(hermitian);
  }

  Task task;
  Batch<T> a;
  Batch<T> b;
  Results<T> general = {};
  Results<RealOf<T>, T> hermitian = {};
};

void race_batches(int n, Task task, const char* name) {
  const bool small = n <= 16;
  const std::size_t count = small ? 100'000 : 1000;
  OurJob<Complex> ours(task, count, n);
  OurJob<std::complex<float>> single(task, count, n);
  Batch<Complex> room(count, n, n);
  const test::PeerJob job{task, n, ours.a.read(), ours.b.read(), room.write()};
  std::vector<test::Action> contenders = {[&] { ours.run(); }, [&] { single.run(); },
                                          [&] { small ? run_eigen_fixed(job) : run_eigen(job); },
                                          [&] { run_lapack(job, false); }};
  if (task == Task::kInverse || task == Task::kHermitianVectors) {
    contenders.emplace_back([&] { run_lapack(job, true); });
  }
  const auto times = test::take_turns(contenders, task >= Task::kGeneralValues ? 3 : 7, [] {});
  ours.verify();
  single.verify();

  const auto lapack = std::ranges::min(std::span(times).subspan(3), {}, test::median_of);
  fmt::print("{:<30}", fmt::format("{}, {}", name, n));
  for (const auto& each : {times[0], lapack, times[2], times[1]})
    fmt::print("{:>10.1f}", test::median_of(each));
  fmt::print("{:>10.2f}{:>10.2f}{:>10.2f}\n", test::median_ratio(times[0], lapack),
             test::median_ratio(times[0], times[2]), test::median_ratio(times[1], times[0]));
}

void race_triangle(int n, Triangle triangle) {
  const std::size_t size = n;
  Batch<double> a(1, 1, triangle.packed ? size * (size + 1) / 2 : size * size, noise);
  const std::span<double> elements = a.write();
  for (double& element : elements) element /= n;
  for (std::size_t i = 0; i < size; ++i) {
    const std::size_t growth = i * (i + 1) / 2;
    const std::size_t line = triangle.upper == triangle.by_columns ? growth : i * size - growth;
    elements[(triangle.packed ? line : i * size) + i] = 2;
  }
  if (!triangle.packed) a = Batch<double>(1, n, n, a.read());
  const Batch<double> b(1, n, 1, noise, kSides);
  Results<double> ours;
  std::vector<double> x(n);
  const auto theirs = [&] {
    const int order = triangle.by_columns ? 102 : 101;
    const int half = triangle.upper ? 121 : 122;
    constexpr int kAsItIs = 111;
    constexpr int kStoredDiagonal = 131;
    std::ranges::copy(b.read(), x.begin());
    if (triangle.packed) {
      test::call_openblas("cblas_dtpsv", order, half, kAsItIs, kStoredDiagonal, n, a.read().data(),
                          x.data(), 1);
    } else {
      test::call_openblas("cblas_dtrsv", order, half, kAsItIs, kStoredDiagonal, n, a.read().data(),
                          n, x.data(), 1);
    }
  };
  const auto times = test::take_turns(
      {[&] { ours = solve(a, triangle, b, std::move(ours)); }, theirs}, n > 1000 ? 15 : 501, [] {});
  for (int i = 0; i < n; ++i) {
    if (!(std::abs(ours.values(0, i, 0) - x[i]) < 1e-12)) throw Error("the solutions differ");
  }
  fmt::print(
      "{:<30}{:>10.3f}{:>10.3f}{:>10.2f}\n",
      fmt::format("{} {} by {}, {}", triangle.packed ? "dtpsv" : "dtrsv",
                  triangle.upper ? "upper" : "lower", triangle.by_columns ? "columns" : "rows", n),
      test::median_of(times[0]), test::median_of(times[1]), test::median_ratio(times[0], times[1]));
}

void print_heading(std::initializer_list<const char*> columns) {
  fmt::print("{:<30}{:>10}\n", fmt::format("ms; OpenBLAS on {}", test::openblas_core()),
             fmt::join(columns, ""));
}

void race_all_batches() {
  print_heading({"ours", "OpenBLAS", "Eigen", "single", "/OpenBLAS", "/Eigen", "/single"});
  for (const int n : {4, 8, 16, 50, 70}) {
    race_batches(n, Task::kInverse, "inverse");
    race_batches(n, Task::kSolve, "solve");
    race_batches(n, Task::kHermitianValues, "Hermitian eigenvalues");
    if (n > 16) race_batches(n, Task::kHermitianVectors, "the same with vectors");
    race_batches(n, Task::kGeneralValues, "general eigenvalues");
    if (n > 16) race_batches(n, Task::kGeneralVectors, "the same with vectors");
  }
}

void race_all_triangles() {
  print_heading({"ours", "OpenBLAS", "ratio"});
  for (const int n : {1000, 4000, 10000}) {
    for (int kind = 0; kind < 8; ++kind) {
      race_triangle(n, {(kind & 1) != 0, false, (kind & 2) != 0, (kind & 4) != 0});
    }
  }
}

// Only the statuses and one solution of each piece leave the device.
void solve_a_million() {
  constexpr std::size_t kPiece = 500;
  Results<Complex> results;
  const auto rate_for = [&results](std::size_t count) {
    const Instant start = now();
    for (std::size_t first = 0; first < count; first += kPiece) {
      results = solve(Batch<Complex>(kPiece, 50, 50, noise, first),
                      Batch<Complex>(kPiece, 50, 1, noise, kSides + first), std::move(results));
      require_success(results);
      (void)results.values.fetch(0);
    }
    return static_cast<double>(count) / Seconds(now() - start).count();
  };
  rate_for(kPiece);
  const double few = rate_for(100'000);
  const double many = rate_for(1'000'000);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print(
      "complex 50 x 50 solves a second: {:.0f} for 100,000, {:.0f} for a million ({:+.1f}%)\n", few,
      many, 100 * (many / few - 1));
  fmt::print("peak memory: {:.0f} MB\n", static_cast<double>(usage.ru_maxrss) * 1024 / 1e6);
}

// A frame goes from the host's memory to the host's memory, in pieces that the lanes overlap.
void stream_frames(std::size_t lanes, const char* name,
                   const std::function<void(Batch<Complex>&)>& compute) {
  constexpr std::size_t kPieces = 10;
  std::vector<Batch<Complex>> frame(kPieces);
  for (std::size_t i = 0; i < kPieces; ++i) frame[i] = {100, 70, 70, noise, 100 * i};
  std::vector<double> delays;
  Stream stream(lanes);
  const auto push_frame = [&] {
    const Instant start = now();
    for (Batch<Complex>& piece : frame) {
      // Writing drops the device's copy, as new data would.
      const auto work = [&] {
        (void)piece.write();
        compute(piece);
        return &piece == &frame.back();
      };
      stream.push(work, [&delays, start](bool last) {
        if (last) delays.push_back(1e3 * Seconds(now() - start).count());
      });
    }
  };
  push_frame();
  stream.finish();
  delays.clear();
  const Instant start = now();
  for (int frames = 0; frames < 5 || now() < start + Seconds(5); ++frames) push_frame();
  stream.finish();
  const double period = 1e3 * Seconds(now() - start).count() / static_cast<double>(delays.size());
  fmt::print("{:<24}{:>12.0f}{:>14.1f}{:>14.1f}{:>14.1f}\n", name, 1e6 / period, period,
             test::median_of(delays), std::ranges::max(delays));
}

void stream_all(std::size_t lanes) {
  if (lanes > 10) throw Error("a frame has only 10 pieces for the lanes");
  fmt::print("{:<24}{:>12}{:>14}{:>14}{:>14}\n", fmt::format("1000 x 70 x 70, {} lanes", lanes),
             "matrices/s", "ms a frame", "delay, ms", "longest");
  const auto bring_home = [](const auto& results) {
    require_success(results);
    (void)results.values.read();
  };
  stream_frames(lanes, "inverse", [&](const Batch<Complex>& a) {
    thread_local Results<Complex> spare;
    bring_home(spare = inverse(a, std::move(spare)));
  });
  stream_frames(lanes, "Hermitian eigenvalues",
                [&](const Batch<Complex>& a) { bring_home(hermitian_eigenvalues(a)); });
  stream_frames(lanes, "general eigenvalues",
                [&](const Batch<Complex>& a) { bring_home(eigenvalues(a)); });
}

}  // namespace
}  // namespace ebbwork::arrays

// PART LANES [GPU]
int main(int argc, char** argv) try {
  using namespace ebbwork::arrays;
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  std::optional<Gpu> gpu;
  if (arguments.size() > 2)
    fmt::print("on {}\n", gpu.emplace(std::stoi(arguments[2]), Use::kAlways).name());
  if (arguments.at(0) == "batches") race_all_batches();
  if (arguments[0] == "triangles") race_all_triangles();
  if (arguments[0] == "million") solve_a_million();
  if (arguments[0] == "stream") stream_all(std::stoul(arguments.at(1)));
} catch (const std::exception& error) {
  return ebbwork::report_failure("linalg-speed", error);
}
