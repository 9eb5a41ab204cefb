#pragma once

#include <array>
#include <bit>
#include <span>

#include "kernels/dechirp/dechirp.h"
#include "src/apps/multibeam/search/sweeps.h"
#include "src/apps/multibeam/unit/work_unit.h"
#include "src/platform/memory.h"

namespace ebbwork::multibeam {

// Works out all that stays fixed while a unit is searched: the smoothed samples, the steps and the
// thresholds. Throws InputError if the header's values do not go together.
SharedMemory prepare_analysis(const WorkUnit& unit);

// A view of that memory, wherever it is mapped.
class Analysis {
public:
  explicit Analysis(ByteView bytes);

  [[nodiscard]] const Settings& settings() const { return directory_->settings; }
  [[nodiscard]] kernels::ConstSamples samples() const;
  [[nodiscard]] std::span<const StepPlan> steps() const;
  [[nodiscard]] std::span<const Sweep> sweeps() const;
  [[nodiscard]] std::span<const std::uint32_t> steps_served_by(std::size_t sweep) const;

  [[nodiscard]] const LengthPlan& plan(const Pair& pair) const { return entry(pair).plan; }

  // There is one threshold for each fold of the pair's windows.
  [[nodiscard]] std::span<const float> pulse_thresholds(const Pair& pair) const;

  [[nodiscard]] double rate_hz_per_s(const Pair& pair) const {
    return pair.chirp * directory_->quantum_hz_per_s;
  }

  // The published results come from a rate rounded to single precision, so this does too.
  [[nodiscard]] kernels::Chirp chirp(const Pair& pair) const {
    return kernels::Chirp::of(static_cast<float>(rate_hz_per_s(pair)), settings().sample_rate_hz);
  }

private:
  friend SharedMemory prepare_analysis(const WorkUnit& unit);

  // A stretch of the memory, in bytes.
  struct Extent {
    std::size_t offset = 0;
    std::size_t size = 0;

    template <class T, class Byte>
    [[nodiscard]] std::span<T> of(std::span<Byte> bytes) const {
      return array_of<T>(bytes.subspan(offset, size));
    }
  };
  struct LengthEntry {
    LengthPlan plan;
    Extent pulse_thresholds;
  };
  // This lies at the start of the memory.
  struct Directory {
    Settings settings;
    double quantum_hz_per_s = 0;
    Extent re;
    Extent im;
    Extent steps;
    Extent sweeps;
    Extent served;
    std::array<LengthEntry, std::bit_width(kMostSamples)> lengths;  // by their logarithm
  };

  [[nodiscard]] const LengthEntry& entry(const Pair& pair) const {
    return directory_->lengths[std::countr_zero(pair.length)];
  }

  ByteView bytes_;
  const Directory* directory_;
};

}  // namespace ebbwork::multibeam
