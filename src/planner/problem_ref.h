#pragma once

#include <cstring>
#include <string>
#include <tuple>
#include <typeinfo>

#include "src/base/bytes.h"
#include "src/planner/tuning_problem.h"

namespace ebbwork::planner {

// A representative as plain data, from which any process of the same executable can make its
// TuningProblem.
struct ProblemRef {
  std::string key;
  std::string type;
  Bytes representative;

  template <Family Problem>
  static ProblemRef of(const Problem& problem) {
    (void)kEnrolled<Problem>;
    const Problem value = representative_of(problem);
    const ByteView bytes = std::as_bytes(std::span(&value, 1));
    return {value.describe(), typeid(Problem).name(), {bytes.begin(), bytes.end()}};
  }

  // Throws Error if the family is not part of this executable.
  [[nodiscard]] TuningProblem tuning_problem() const;

  static auto fields(auto& self) { return std::tie(self.key, self.type, self.representative); }

private:
  static bool enrol(const char* type, std::size_t size, TuningProblem (*make)(ByteView)) noexcept;

  // Initialised before main(), for each family that of() is compiled for.
  template <Family Problem>
  static inline const bool kEnrolled =
      enrol(typeid(Problem).name(), sizeof(Problem), [](ByteView bytes) {
        Problem problem;
        std::memcpy(&problem, bytes.data(), sizeof problem);
        return TuningProblem::exactly(problem);
      });
};

// The names of release 0.1.
using Brief [[deprecated("use ProblemRef")]] = ProblemRef;

}  // namespace ebbwork::planner
