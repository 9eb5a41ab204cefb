#include "norms.h"

namespace norms {
namespace {

struct Plain : planner::Reference<Squares> {
  std::size_t length;

  explicit Plain(const Squares& problem) : length(problem.length) {}
  void run(Floats rows, std::span<float> sums) override {
    std::ranges::fill(sums, 0.0F);
    for (std::size_t i = 0; i < rows.size(); ++i) sums[i / length] += rows[i] * rows[i];
  }
};

// Wrong on purpose, and the cheapest by its estimate, for rows of 7 alone. It must be rejected.
struct Wrong : Squares::Kernel {
  static std::optional<double> estimate(const Squares& problem) {
    return problem.length == 7 ? std::optional(0.001) : std::nullopt;
  }
  explicit Wrong(const Squares& /*problem*/) {}
  void run(Floats /*rows*/, std::span<float> sums) override { std::ranges::fill(sums, -1.0F); }
};

void add_wrong(planner::Variants<Squares>& variants) {
  variants.push_back(planner::variant_of<Squares, Wrong>("wrong"));
}

std::vector<float> ramp(std::size_t count) {
  std::vector<float> values(count);
  for (std::size_t i = 0; i < count; ++i) values[i] = 0.1F * static_cast<float>(i) - 3;
  return values;
}

Squares problem_in(const sdk::Input& input) {
  if (input.bytes.empty() || input.bytes[0] == std::byte{0}) {
    throw InputError(input.name, "it gives no length");
  }
  return {std::to_integer<std::size_t>(input.bytes[0])};
}

struct Job : sdk::Job {
  SharedMemory memory;

  explicit Job(ByteView input) : memory(input.size() * sizeof(float)) {
    std::ranges::transform(input, array_of<float>(memory.writable()).begin(), [](std::byte byte) {
      return static_cast<float>(std::to_integer<int>(byte));
    });
  }
  [[nodiscard]] const SharedMemory& data() const override { return memory; }
  [[nodiscard]] sdk::Step steps() const override {
    return (memory.bytes().size() / sizeof(float) - 1) / problem_of(memory.bytes()).length;
  }
  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    for (const float sum : decode<std::vector<float>>(slice_output)) {
      outputs.append(0, bytes_of(fmt::format("{:.0f}\n", sum)));
    }
    return sdk::AfterCommit::kContinue;
  }
};

struct Runner : sdk::SliceRunner {
  planner::Plans<Squares> plans;

  explicit Runner(const planner::Planner& planner) : plans(planner) {}
  Bytes run(const sdk::JobData& job, const sdk::Slice& slice) override {
    const Squares problem = problem_of(job.bytes);
    std::vector<float> sums(slice.end - slice.first);
    const Floats rows = array_of<const float>(job.bytes).subspan(1 + slice.first * problem.length,
                                                                 sums.size() * problem.length);
    plans[problem].run(rows, std::span(sums));
    return encode(sums);
  }
};

struct App : sdk::App {
  // By position, which holds the members to their order.
  sdk::AppInfo about{"norms", {"rows"}, {"sums"}, ".rows", 10'000, sdk::Repeatability::kExact,
                     true};

  [[nodiscard]] const sdk::AppInfo& info() const override { return about; }
  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& /*options*/) const override {
    problem_in(inputs[0]);
    return std::make_unique<Job>(inputs[0].bytes);
  }
  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return std::make_unique<Runner>(planner);
  }
  void list_problems(const std::vector<sdk::Input>& inputs,
                     planner::Syllabus& syllabus) const override {
    syllabus.add(inputs.empty() ? Squares{64} : problem_in(inputs[0]), 1);
  }
};

}  // namespace

const planner::Variants<Squares>& Squares::variants() {
  return planner::variant_list<Squares, Plain, add_lanes, add_wrong>();
}

planner::Answers Squares::examine(Kernel& kernel) const {
  const std::vector<float> values = ramp(5 * length);
  planner::GuardedArray<float> rows(values);
  planner::GuardedArray<float> sums(5);
  kernel.run(rows.span(), sums.span());
  rows.verify_unchanged(values);
  return {{.input = "a ramp", .values = sums.output(), .scale = 1}};
}

planner::Practice Squares::practice(Kernel& kernel) const {
  return [&kernel, rows = ramp(16 * length), sums = std::vector<float>(16)]() mutable {
    kernel.run(rows, sums);
  };
}

const sdk::App& app() {
  static const App instance;
  return instance;
}

}  // namespace norms
