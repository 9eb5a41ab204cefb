// A unit, made ready for its fits: the data that a job shares with its slices.
#pragma once

#include "src/apps/period_search/fit/fit.h"
#include "src/apps/period_search/result.h"
#include "src/apps/period_search/unit.h"

namespace ebbwork::period_search {

// Each trial period is fitted from this many poles.
inline constexpr std::size_t kPoles = 10;

struct Pole {
  double longitude_degrees = 0;
  double latitude_degrees = 0;
};

inline constexpr std::array<Pole, kPoles> kStartingPoles = {{{0, 0},
                                                             {90, 0},
                                                             {180, 0},
                                                             {270, 0},
                                                             {60, 60},
                                                             {180, 60},
                                                             {300, 60},
                                                             {60, -60},
                                                             {180, -60},
                                                             {300, -60}}};

// The distance between trial frequencies, in cycles per hour. With a step factor of 1, two
// neighbours drift apart by half a turn over all the observations.
inline double frequency_step(double span_days, double step_factor) {
  return 0.5 / span_days / 24 * step_factor;
}

// A view of that data.
class Search {
public:
  // Throws InputError, which names `file`, for a unit that cannot be searched.
  static SharedMemory prepare(const Unit& unit, const std::string& file);

  explicit Search(ByteView data);

  [[nodiscard]] std::size_t periods() const { return header_->periods; }
  [[nodiscard]] double first_weight() const { return header_->first_weight; }
  [[nodiscard]] FitProblem problem() const { return {header_->resolution}; }
  [[nodiscard]] const Observations& observations() const { return observations_; }

  // The settings for one trial period and one starting pole, each counted from 0.
  [[nodiscard]] FitSettings settings(std::size_t period, std::size_t pole, double weight) const;

  [[nodiscard]] Solution solution_of(const FitResult& result) const;

private:
  // In the job's data, this header is followed by the batches of points, and then by the curves.
  struct alignas(PointBatch) Header {
    Resolution resolution;
    FitSettings settings;  // but for the pole, the spin and the scale of the gap
    double size = 0;       // the middle semi-axis of the starting ellipsoid
    double first_weight = 0;
    double first_frequency = 0;  // cycles per hour
    double frequency_step = 0;
    std::size_t periods = 0;
    std::size_t batches = 0;
  };

  const Header* header_;
  Observations observations_;
};

}  // namespace ebbwork::period_search
