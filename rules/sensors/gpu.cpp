// The sensors of GPUs, and the fans, some of which are on GPUs.
//
// The kernel powers a secondary GPU down once nothing has used it for some seconds, and a reading
// counts as a use. So such a GPU is not read while it sleeps, and only seldom while it is idle. See
// the kernel's ABI/testing/sysfs-devices-power.

#include <array>

#include "rules/sensors/gpu_use.h"
#include "rules/sensors/hwmon.h"
#include "src/platform/kernel_files.h"
#include "src/platform/library.h"
#include "src/platform/pci_gpus.h"

namespace ebbwork::rules {
namespace {

// A session with NVIDIA's management library, which we need because NVIDIA's own driver puts no
// sensors in /sys. A GPU that has been read cannot sleep until the session ends.
using Nvml = std::shared_ptr<const Library>;

// Returns null if the library or the driver is missing.
Nvml open_nvml() {
  const auto library = std::make_shared<const Library>("libnvidia-ml.so.1");
  if (library->call("nvmlInit_v2") != 0) return nullptr;
  return {library.get(), [library](const Library*) { library->call("nvmlShutdown"); }};
}

double read_nvml(const Library& nvml, const PciGpu& gpu, const char* function, auto... options) {
  void* handle = nullptr;
  // The load comes as two figures: that of the cores, and then that of the memory.
  std::array<unsigned, 2> figures{};
  const bool answered =
      nvml.call("nvmlDeviceGetHandleByPciBusId_v2", gpu.address().c_str(), &handle) == 0 &&
      nvml.call(function, handle, options..., figures.data()) == 0;
  return answered ? figures[0] : kUnknown;
}

// The load of the programs that are not background work, on the GPU's busiest kind of engine.
double others_load_by_nvml(const Library& nvml, const PciGpu& gpu, const GpuUse& use) {
  // NVML's nvmlProcessUtilizationSample_t. It has one for each process that has used the GPU.
  struct Sample {
    unsigned pid;
    unsigned long long time_us;
    unsigned cores, memory, encoder, decoder;
  };
  constexpr int kNoSamples = 6;
  std::vector<Sample> samples(256);
  auto count = static_cast<unsigned>(samples.size());
  const auto since_us =
      static_cast<unsigned long long>(1e6 * (wall_time() - Seconds(1)).time_since_epoch().count());
  void* handle = nullptr;
  if (nvml.call("nvmlDeviceGetHandleByPciBusId_v2", gpu.address().c_str(), &handle) != 0)
    return kUnknown;
  const std::optional<int> status =
      nvml.call("nvmlDeviceGetProcessUtilization", handle, samples.data(), &count, since_us);
  if (status != 0) return status == kNoSamples ? 0 : kUnknown;
  double load = 0;
  for (const Sample& sample : std::span(samples).first(count)) {
    if (!use.is_background(static_cast<ProcessId>(sample.pid)))
      load += std::max({sample.cores, sample.encoder, sample.decoder});
  }
  return load;
}

enum class GpuQuantity : std::uint8_t { kLoad, kTemperature, kPower, kFanSpeed };

// Reads one GPU without waking it or keeping it awake.
class GpuReader {
public:
  using enum GpuQuantity;

  explicit GpuReader(PciGpu gpu) : gpu_(std::move(gpu)) {}

  double read(GpuQuantity quantity, Instant time) {
    if (is_among(read_line(gpu_.folder / "power/runtime_status"), "suspended suspending")) {
      // Whatever wakes the GPU will have work for it, so it is then read at once.
      next_readings_ = Instant::min();
      return quantity == kLoad ? 0 : kUnknown;
    }
    if (!may_sleep()) return ask_driver(quantity, time);
    if (time >= next_readings_) {
      for (const auto one : {kLoad, kTemperature, kPower, kFanSpeed})
        readings_[one] = ask_driver(one, time);
      const bool busy = readings_[kLoad] > 0;
      // The long wait is several times the 5 s after which amdgpu suspends a GPU.
      next_readings_ = time + Seconds(busy ? 0.5 : 20);
      if (!busy) nvml_.reset();
    }
    return readings_.at(quantity);
  }

  // Another user's processes are hidden, so they show only in what is left of the total.
  double others_load(const GpuUse& use, Instant time) {
    const double all = read(kLoad, time);
    if (nvml_) return std::min(others_load_by_nvml(*nvml_, gpu_, use), 100.0);
    const GpuUse::Load seen = use.load_on(gpu_.address());
    return std::clamp(highest(all - or_else(seen.background, 0), seen.others), 0.0, 100.0);
  }

private:
  // The GPU that showed the boot screen drives a display, which keeps it awake anyway.
  [[nodiscard]] bool may_sleep() const {
    return read_line(gpu_.folder / "power/control") == "auto" &&
           read_line(gpu_.folder / "boot_vga") != "1";
  }

  double ask_driver(GpuQuantity quantity, Instant time) {
    const double value = read_from_sys(quantity);
    if (known(value) || gpu_.vendor != PciGpu::Vendor::kNvidia || quantity == kFanSpeed)
      return value;
    // The driver may be loaded later than ebbwork, so we try again once a minute.
    if (!nvml_ && time >= next_nvml_try_) {
      nvml_ = open_nvml();
      if (!nvml_) next_nvml_try_ = time + std::chrono::minutes(1);
    }
    if (!nvml_) return kUnknown;
    if (quantity == kLoad) return read_nvml(*nvml_, gpu_, "nvmlDeviceGetUtilizationRates");
    return quantity == kPower
               ? read_nvml(*nvml_, gpu_, "nvmlDeviceGetPowerUsage") / 1e3
               : read_nvml(*nvml_, gpu_, "nvmlDeviceGetTemperature", /*die sensor*/ 0);
  }

  [[nodiscard]] double read_from_sys(GpuQuantity quantity) const {
    if (quantity == kLoad) return read_number(gpu_.folder / "gpu_busy_percent");
    return highest_of(entries_of(gpu_.folder / "hwmon"), [quantity](const fs::path& chip) {
      if (quantity == kPower) return total_watts(power_meter_of(chip));
      return quantity == kFanSpeed ? highest_rpm(fans_of(chip))
                                   : highest_celsius(thermometers_of(chip));
    });
  }

  PciGpu gpu_;
  Nvml nvml_;
  Instant next_nvml_try_ = Instant::min();

  // All quantities of a GPU that may sleep are read together, and kept until the next time.
  std::map<GpuQuantity, double> readings_;
  Instant next_readings_ = Instant::min();
};

// The highest reading of the GPUs that the query asks for.
double highest_of_gpus(const Query& query, const auto& read) {
  const std::vector<PciGpu>& gpus = recently_found<find_gpus>(query);
  auto& readers = query.kept<std::map<fs::path, GpuReader>>();
  return highest_of(gpus, [&](const PciGpu& gpu) {
    if (query.gpu && *query.gpu != &gpu - gpus.data()) return kUnknown;
    return read(readers.try_emplace(gpu.folder, gpu).first->second);
  });
}

template <GpuQuantity Quantity>
double read_gpus(const Query& query) {
  return highest_of_gpus(query,
                         [&](GpuReader& gpu) { return gpu.read(Quantity, query.moment.time); });
}

double others_load_percent(const Query& query) {
  return highest_of_gpus(query, [&](GpuReader& gpu) {
    auto& use = query.kept<GpuUse>(query.root / "proc");
    use.update(query.moment.time);
    return gpu.others_load(use, query.moment.time);
  });
}

// The fans of display controllers are left to GpuReader, since reading one may wake its GPU.
Channels other_fans(const fs::path& sys) {
  return channels_of_chips(sys, "", [](const fs::path& chip) {
    return read_line(chip / "device/class").starts_with("0x03") ? Channels() : fans_of(chip);
  });
}

double fastest_fan_rpm(const Query& query) {
  return highest(highest_rpm(recently_found<other_fans>(query)),
                 read_gpus<GpuQuantity::kFanSpeed>(query));
}

}  // namespace

extern SensorList gpu_sensors() {
  return {
      {.name = "fanSpeed", .read = fastest_fan_rpm, .thread = "gpu", .interval = Seconds(2)},
      {.name = "gpuTemperature",
       .read = read_gpus<GpuQuantity::kTemperature>,
       .thread = "gpu",
       .per_gpu = true},
      {.name = "gpuPower",
       .read = read_gpus<GpuQuantity::kPower>,
       .thread = "gpu",
       .per_gpu = true},
      {.name = "gpuLoad",
       .read = read_gpus<GpuQuantity::kLoad>,
       .thread = "gpu",
       .per_gpu = true,
       .feedback_warning = "gpuLoad includes the tasks' own work, so this rule can set itself off; "
                           "to yield to another program, use otherGpuLoad"},
      {.name = "otherGpuLoad",
       .read = others_load_percent,
       .thread = "gpu",
       .is_rate = true,
       .per_gpu = true},
  };
}

}  // namespace ebbwork::rules
