#include "kernels/common/opencl.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "ebbwork/cl/prelude.h"

namespace ebbwork::kernels {
namespace {

struct Tally {
  std::uint32_t count = 0;
  std::uint32_t capacity = 0;
};

// The start of the device's list. Most lists are short enough for this one read to bring back both
// the count and all the hits.
struct Opening {
  Tally tally;
  std::array<Hit, 128> hits;
};

constexpr std::uint32_t kMostHits = 1 << 24;

}  // namespace

std::vector<Hit> Hits::gather(const std::function<void()>& search) {
  Opening opening;
  do {
    if (opening.tally.count > kMostHits) throw Error("it finds more than any input can hold");
    capacity_ = std::max(capacity_, std::bit_ceil(opening.tally.count));
    const std::size_t bytes = sizeof(Tally) + capacity_ * sizeof(Hit);
    if (buffer_.bytes < bytes) buffer_ = queue_->allocate(bytes);
    opening.tally = {0, capacity_};
    queue_->write(buffer_, std::as_bytes(std::span(&opening.tally, 1)));
    search();
    queue_->read(buffer_, std::as_writable_bytes(std::span(&opening, 1)));
  } while (opening.tally.count > capacity_);

  std::vector<Hit> hits(opening.hits.begin(), opening.hits.end());
  hits.resize(opening.tally.count);
  const std::size_t known = std::min(hits.size(), opening.hits.size());
  queue_->read(buffer_, std::as_writable_bytes(std::span(hits).subspan(known)), sizeof opening);
  return hits;
}

void reserve(opencl::Queue& queue, opencl::Buffer& buffer, std::size_t bytes) {
  if (buffer.bytes >= bytes) return;
  queue.wait();
  buffer = {};
  buffer = queue.allocate(std::bit_ceil(bytes));
}

void overwrite(opencl::Queue& queue, opencl::Buffer& buffer, ByteView bytes) {
  reserve(queue, buffer, bytes.size());
  queue.write(buffer, bytes);
}

std::size_t pairs_in_a_batch(const device::Gpu& gpu, std::size_t samples) {
  // On a CPU, one pair at a time makes better use of the caches.
  if (gpu.is_cpu) return 1;
  // Each sample needs room for its power and for the FFT's intermediate result, and as much again
  // for the searches.
  const std::size_t bytes = samples * 24;
  constexpr std::size_t kMostSamples = std::size_t{32} << 20;
  return std::max<std::size_t>(std::min({gpu.memory_bytes / 32 / bytes, kMostSamples / samples,
                                         gpu.largest_buffer_bytes / bytes}),
                               1);
}

cl_program program_for(opencl::Queue& queue, std::size_t items,
                       std::initializer_list<std::string_view> sources, std::string_view options) {
  std::string text;
  for (const std::string_view source : sources) text += source;
  return queue.context().program({cl::kPrelude, text},
                                 fmt::format("{} -DITEMS={}", options, items));
}

std::optional<double> estimate_by_items(const device::Gpu& gpu, std::size_t items,
                                        std::size_t local_bytes_per_item) {
  if (items > gpu.most_items || items * local_bytes_per_item > gpu.local_bytes) return std::nullopt;
  const double best = gpu.is_cpu ? 64 : 256;
  return 1 + std::abs(std::log2(static_cast<double>(items) / best)) / 10;
}

std::vector<Hit> hits_in(std::span<const float> power, opencl::Queue& queue, const Search& search) {
  std::vector<float> both(power.size());
  both.insert(both.end(), power.begin(), power.end());
  const Spectrograms batch{queue.upload(std::as_bytes(std::span(both))), 2, power.size()};
  constexpr Label kLabel{3, 40};
  Hits hits(queue);
  std::vector<Hit> found = hits.gather([&] { search(batch, hits, kLabel); });
  for (const Hit& hit : found) {
    if (hit.search != kLabel.search || hit.pair != kLabel.first_pair + 1) {
      throw Error("it finds something in silence, or says the wrong pair");
    }
  }
  return found;
}

planner::Benchmark benchmark_on_noise(std::size_t size, std::size_t most_pairs,
                                      opencl::Queue& queue, Search search) {
  const std::size_t pairs = std::min(most_pairs, pairs_in_a_batch(queue.gpu(), size));
  const std::vector<float> noise = planner::powers(pairs * size);
  const Spectrograms batch{queue.upload(std::as_bytes(std::span(noise))), pairs, size};
  return [batch, hits = Hits(queue), search = std::move(search)]() mutable {
    hits.gather([&] { search(batch, hits, {}); });
  };
}

}  // namespace ebbwork::kernels
