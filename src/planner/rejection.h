// Attributes a failure to the variant that was being checked or timed.
#pragma once

#include <functional>
#include <string>

#include "src/planner/wisdom.h"

namespace ebbwork::planner {

// Announces the variant whose code is about to run. If the process crashes or hangs before the next
// announcement, that variant is rejected.
struct OnTrial {
  std::string problem = {};
  std::string variant = {};  // empty once the trial is over
  std::int32_t revision = 0;
  double fraction = 0;  // of a request's problems that are done

  static auto fields(auto& self) {
    return std::tie(self.problem, self.variant, self.revision, self.fraction);
  }
};

// If it is made while another exception is being handled, that one is nested in it.
class VariantRejected : public Error, public std::nested_exception {
public:
  // Libraries and drivers that run short of memory, files or processes often abort, or report some
  // other error. So unless the calling process can still get some of each, this throws
  // TransientError and no variant is rejected.
  VariantRejected(const std::string& device, const OnTrial& trial, const std::string& reason,
                  const Wisdom& earlier);

  Wisdom news;  // it holds only the rejection
};

}  // namespace ebbwork::planner
