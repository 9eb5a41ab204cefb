// What the kernel families share on an OpenCL device. There, one call serves a batch of pairs, and
// only what passes a floor comes back.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <vector>

#include "src/planner/family.h"
#include "src/planner/opencl/variant.h"

namespace ebbwork::kernels {

// One for each pair of a batch, each of `size` floats and directly after the one before.
struct Spectrograms {
  opencl::Buffer power;
  std::size_t pairs = 0;
  std::size_t size = 0;
};

// Marks the hits of one call, which numbers its pairs from `first_pair`.
struct Label {
  std::uint32_t search = 0;
  std::uint32_t first_pair = 0;
};

// A find of any family, each of which says what the last three fields mean.
struct Hit {
  std::uint32_t search = 0;
  std::uint32_t pair = 0;
  std::uint32_t place = 0;
  std::uint32_t index = 0;
  std::array<float, 3> figures = {};
};

// A list on the device that kernels append to, in no particular order.
class Hits {
public:
  // The queue outlives it.
  explicit Hits(opencl::Queue& queue) : queue_(&queue) {}

  [[nodiscard]] const opencl::Buffer& buffer() const { return buffer_; }

  // The hits of what `search` enqueues. If they do not fit, it makes room and calls `search` again.
  std::vector<Hit> gather(const std::function<void()>& search);

private:
  opencl::Queue* queue_;
  opencl::Buffer buffer_;
  std::uint32_t capacity_ = 4096;
};

// How many pairs of that many samples to take at once: enough to fill the device and to spare the
// host, in a small part of the device's memory.
std::size_t pairs_in_a_batch(const device::Gpu& gpu, std::size_t samples);

// The sources after prelude.cl, for work-groups of `items`.
cl_program program_for(opencl::Queue& queue, std::size_t items,
                       std::initializer_list<std::string_view> sources,
                       std::string_view options = {});

// The estimate of a variant whose only parameter is `items`, and that takes `local_bytes_per_item`.
std::optional<double> estimate_by_items(const device::Gpu& gpu, std::size_t items,
                                        std::size_t local_bytes_per_item);

// For checks: the hits in `power`, when it follows a silent spectrogram in a batch.
using Search = std::function<void(const Spectrograms&, Hits&, Label)>;
std::vector<Hit> hits_in(std::span<const float> power, opencl::Queue& queue, const Search& search);

// For practice: `search` on a batch of noise, of at most `most_pairs`.
planner::Benchmark benchmark_on_noise(std::size_t size, std::size_t most_pairs,
                                      opencl::Queue& queue, Search search);

inline constexpr std::size_t kBenchmarkPairs = 16;

}  // namespace ebbwork::kernels
