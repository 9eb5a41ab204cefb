// Helpers that the kernel families share on an OpenCL device. There, one call handles a batch of
// pairs (each a chirp rate and an FFT length), and only results above a floor are read back.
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

// One spectrogram for each pair of a batch. Each has `size` floats, and directly follows the last.
struct Spectrograms {
  opencl::Buffer power;
  std::size_t pairs = 0;
  std::size_t size = 0;
};

// Identifies the hits of one call. That call's pairs are numbered from `first_pair`.
struct Label {
  std::uint32_t search = 0;
  std::uint32_t first_pair = 0;
};

// Something that a kernel has found. Each family defines what the last three fields mean.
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
  // The queue must outlive this object.
  explicit Hits(opencl::Queue& queue) : queue_(&queue) {}

  [[nodiscard]] const opencl::Buffer& buffer() const { return buffer_; }

  // Returns the hits of the kernels that `search` enqueues. If they do not fit, it enlarges the
  // list and calls `search` again.
  std::vector<Hit> gather(const std::function<void()>& search);

private:
  opencl::Queue* queue_;
  opencl::Buffer buffer_;
  std::uint32_t capacity_ = 4096;
};

// Makes the buffer at least that large. If it has to grow, its contents are lost.
void reserve(opencl::Queue& queue, opencl::Buffer& buffer, std::size_t bytes);
// Copies the bytes to the start of the buffer, which grows if it must.
void overwrite(opencl::Queue& queue, opencl::Buffer& buffer, ByteView bytes);

// Returns how many pairs of that many samples to process at once. That is enough to fill the device
// and to keep the host's overhead low, while using only a small part of the device's memory.
std::size_t pairs_in_a_batch(const device::Gpu& gpu, std::size_t samples);

// Builds prelude.cl followed by `sources`, for work-groups of `items`.
cl_program program_for(opencl::Queue& queue, std::size_t items,
                       std::initializer_list<std::string_view> sources,
                       std::string_view options = {});

// Estimates the cost of a variant whose only parameter is `items`, and that needs
// `local_bytes_per_item` of local memory.
std::optional<double> estimate_by_items(const device::Gpu& gpu, std::size_t items,
                                        std::size_t local_bytes_per_item);

// For checks: returns the hits that `search` finds in `power`, which is placed after a silent
// spectrogram in a batch.
using Search = std::function<void(const Spectrograms&, Hits&, Label)>;
std::vector<Hit> hits_in(std::span<const float> power, opencl::Queue& queue, const Search& search);

// Makes a benchmark that runs `search` on a batch of noise with at most `most_pairs` pairs.
planner::Benchmark benchmark_on_noise(std::size_t size, std::size_t most_pairs,
                                      opencl::Queue& queue, Search search);

inline constexpr std::size_t kBenchmarkPairs = 16;

}  // namespace ebbwork::kernels
