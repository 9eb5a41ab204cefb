#pragma once

#include <cstring>
#include <string>
#include <tuple>
#include <typeinfo>

#include "src/base/bytes.h"
#include "src/planner/subject.h"

namespace ebbwork::planner {

// A specimen as plain data, from which any process of the same executable can make its Subject.
struct Brief {
  std::string key;
  std::string type;
  Bytes specimen;

  template <Family Problem>
  static Brief of(const Problem& problem) {
    (void)kEnrolled<Problem>;
    const Problem value = problem.specimen();
    const ByteView bytes = std::as_bytes(std::span(&value, 1));
    return {value.describe(), typeid(Problem).name(), {bytes.begin(), bytes.end()}};
  }

  // Throws Error if the family is not part of this executable.
  [[nodiscard]] Subject subject() const;

  static auto fields(auto& self) { return std::tie(self.key, self.type, self.specimen); }

private:
  static bool enrol(const char* type, std::size_t size, Subject (*make)(ByteView)) noexcept;

  // Initialised before main(), for each family that of() is compiled for.
  template <Family Problem>
  static inline const bool kEnrolled =
      enrol(typeid(Problem).name(), sizeof(Problem), [](ByteView bytes) {
        Problem problem;
        std::memcpy(&problem, bytes.data(), sizeof problem);
        return Subject::exactly(problem);
      });
};

}  // namespace ebbwork::planner
