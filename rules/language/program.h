// A rule file, compiled for a stack machine that has no jumps. Every instruction runs once in each
// evaluation, those of branches not taken too, so that no file can loop and no timer goes stale.
#pragma once

#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "rules/limits.h"

namespace ebbwork::rules {

// The comments give what is popped, the last on top, and the meaning of Instruction::index.
enum class Op : std::uint8_t {
  // Each of these pushes one value.
  kConstant,
  kLoad,       // index: the variable
  kThreads,    // numthreads so far
  kSense,      // index: the Sensor
  kSenseGpu,   // GPU; index: the Sensor
  kRunning,    // name
  kDuring,     // from, until; index: a bit for each day
  kHeld,       // condition, duration; index: the memory
  kLinger,     // condition, duration; index: the memory
  kKeepBelow,  // reading, target; index: the memory
  kAdd,        // left, right; as for all down to kOr
  kSubtract,
  kMultiply,
  kDivide,
  kMin,
  kMax,
  kLess,
  kLessOrEqual,
  kGreater,
  kGreaterOrEqual,
  kEqual,
  kUnequal,
  kAnd,
  kOr,

  kStore,  // value; index: the variable
  kIf,     // condition
  kElse,
  kEndIf,

  // Actions: targets, value; index: how many targets. Each is kEvery, an app's number or a GPU's.
  kSetThrottle,
  kLowerThrottle,
  kPause,
  kSetGpuThrottle,
  kExcludeGpu,
  kSetThreads,
  kSetPriority,
  kSetPlacement,
  kSetHandBackAfter,
  kSetReturnAfter,
};

// Arithmetic cannot give it, as what is not finite becomes unknown.
inline constexpr double kEvery = std::numeric_limits<double>::infinity();

struct Instruction {
  Op op = Op::kConstant;
  std::size_t index = 0;
  double constant = 0;
  std::size_t origin = 0;  // of a sensor or an action, in Program::origins
};

struct Program {
  std::vector<Instruction> code;
  std::vector<std::string> apps;
  std::vector<std::string> names;
  std::vector<Origin> origins;
  std::size_t variables = 0;
  std::size_t memories = 0;
};

// The operations from kAdd to kOr. An unknown operand gives an unknown result, unless the other one
// decides an `and` or an `or`.
double apply(Op op, double left, double right);

}  // namespace ebbwork::rules
