#include <ebbwork/cl/sieve.h>
#include <ebbwork/sdk/opencl.h>

#include "gaps.h"

namespace gaps {
namespace {

// It has the CPU's interface, so the same checks apply to it. A family that keeps its data on the
// device between calls would have one of its own, on buffers.
struct Tiles : Sieve::Kernel {
  static constexpr std::size_t kTile = 8192;
  opencl::Queue* queue;
  opencl::Kernel kernel;

  static std::optional<double> estimate(const device::Gpu& gpu, Sieve /*problem*/,
                                        std::size_t items) {
    return items <= gpu.most_items && kTile < gpu.local_bytes ? std::optional(1.0) : std::nullopt;
  }
  Tiles(opencl::Queue& on, Sieve /*problem*/, std::size_t items)
      : queue(&on),
        kernel(on.context().program({cl::kSieve}, fmt::format("-DTILE={}", kTile)), "sieve",
               items) {}
  void run(Number first, Numbers primes, Flags flags) override {
    const opencl::Buffer result = queue->allocate(flags.size());
    queue->launch(kernel, (flags.size() + kTile - 1) / kTile, opencl::Ulong{first},
                  queue->upload(std::as_bytes(primes)), primes.size(), result, flags.size());
    queue->read(result, std::as_writable_bytes(flags));
  }
};

struct SieveOnGpu : opencl::FamilyOf<Sieve, Sieve::Kernel> {
  static const Variants& variants() {
    static const Variants list = {variant_of<Tiles>("tiles/64", 64U),
                                  variant_of<Tiles>("tiles/256", 256U)};
    return list;
  }
  static auto run_checks(Sieve /*problem*/, Kernel& kernel, opencl::Queue& /*queue*/) {
    return Sieve::run_checks(kernel);
  }
  static auto benchmark(Sieve /*problem*/, Kernel& kernel, opencl::Queue& /*queue*/) {
    return Sieve::benchmark(kernel);
  }
};

struct GpuRunner : sdk::OpenclRunner {
  opencl::Plans<SieveOnGpu> sieves;

  GpuRunner(const opencl::Planner& planner, opencl::Queue& queue) : sieves(planner, queue) {}
  Bytes run(const sdk::JobData& job, opencl::Mirror& /*mirror*/, const sdk::Slice& slice) override {
    const Numbers data = array_of<const Number>(job.bytes);
    return search(data, slice, [&](Number first, Flags flags) {
      sieves[{}].run(first, data.subspan(2), flags);
    });
  }
};

struct GpuApp : sdk::OpenclApp {
  [[nodiscard]] const sdk::App& app() const override { return gaps::app(); }
  void list_problems(const std::vector<sdk::Input>& /*inputs*/,
                     opencl::ProblemSet& problems) const override {
    problems.add<SieveOnGpu>({});
  }
  [[nodiscard]] std::unique_ptr<sdk::OpenclRunner> runner(const opencl::Planner& planner,
                                                          opencl::Queue& queue) const override {
    return std::make_unique<GpuRunner>(planner, queue);
  }
};

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): the generated mains declare it
const sdk::OpenclApp& opencl_app() {
  static const GpuApp instance;
  return instance;
}

}  // namespace gaps
