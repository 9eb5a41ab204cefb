// Stands in for NVIDIA's management library, with one GPU at 0000:01:00.0.

#include "mock_nvml.h"

#include <array>
#include <cstring>
#include <string_view>
#include <thread>

namespace {

constexpr int kNotFound = 6;
ebbwork::test::MockNvml the_gpu;

int answer(const void* gpu, unsigned* figure, unsigned value) {
  ++the_gpu.queries;
  while (the_gpu.hangs) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  *figure = value;
  return gpu == &the_gpu ? 0 : kNotFound;
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the library's own names
extern "C" {

ebbwork::test::MockNvml* mock_nvml() {
  return &the_gpu;
}

int nvmlInit_v2() {
  ++the_gpu.sessions;
  return 0;
}

int nvmlShutdown() {
  --the_gpu.sessions;
  return 0;
}

int nvmlDeviceGetHandleByPciBusId_v2(const char* address, void** gpu) {
  *gpu = &the_gpu;
  return std::string_view(address) == "0000:01:00.0" ? 0 : kNotFound;
}

int nvmlDeviceGetTemperature(void* gpu, int sensor, unsigned* celsius) {
  return sensor == 0 ? answer(gpu, celsius, 71) : kNotFound;
}

int nvmlDeviceGetPowerUsage(void* gpu, unsigned* milliwatts) {
  return answer(gpu, milliwatts, 180500);
}

// Process 8 computes, and process 9 decodes a video.
int nvmlDeviceGetProcessUtilization(void* gpu, void* room, unsigned* count,
                                    unsigned long long /*since*/) {
  struct Sample {
    unsigned pid;
    unsigned long long time;
    unsigned cores, memory, encoder, decoder;
  };
  constexpr std::array kSamples = {Sample{8, 1, 60, 9, 0, 0}, Sample{9, 1, 4, 1, 0, 12}};
  std::memcpy(room, kSamples.data(), sizeof kSamples);
  return answer(gpu, count, kSamples.size());
}

int nvmlDeviceGetUtilizationRates(void* gpu, unsigned* percents) {
  percents[1] = 5;
  return answer(gpu, percents, the_gpu.load_percent);
}
}
// NOLINTEND(readability-identifier-naming)
