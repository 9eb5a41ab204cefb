#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "rules/language/diagnostic.h"

namespace ebbwork::rules {

// What the statements that can run before the one being compiled have done. It serves only to warn
// of likely mistakes.
class Flow {
public:
  // A statement whose throttle a later setThrottle is unlikely to be meant to replace.
  struct Throttle {
    double app = 0;  // its number, or kEvery
    double least_percent = 0;
    bool combines = false;  // it is a lowerThrottle, and otherwise it is in an included file
    const Source* source = nullptr;
    std::uint32_t line = 0;
  };

  // The statements of one branch, or of a file.
  struct Block {
    bool runs_with_one_cpu = true;  // or may; see Operand::with_one_cpu
    // Those that are set on every path through it, with the value if that is a constant.
    std::map<std::size_t, std::optional<double>> variables = {};
    std::vector<Throttle> throttles = {};
  };

  void enter_branch(bool runs_with_one_cpu);
  Block leave_branch();
  // At an endif, with all the branches. An else that is missing counts as an empty one.
  void join(const std::vector<Block>& branches);

  [[nodiscard]] bool runs_with_one_cpu() const { return open_.back().runs_with_one_cpu; }

  void assign(std::size_t variable, std::optional<double> constant);
  [[nodiscard]] bool is_always_set(std::size_t variable) const;
  [[nodiscard]] std::optional<double> constant_in(std::size_t variable) const;

  void add(const Throttle& throttle) { open_.back().throttles.push_back(throttle); }
  // One that a setThrottle in `source` could raise; null if there is none.
  [[nodiscard]] const Throttle* raised_by(double app, double percent, const Source& source) const;

private:
  std::vector<Block> open_ = {Block()};  // the innermost last
};

}  // namespace ebbwork::rules
