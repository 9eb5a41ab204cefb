#include <cmath>

#include "gaps.h"

namespace gaps {

void Findings::offer(Number start, Number gap) {
  if (!gaps.empty() && gap <= gaps.back()) return;
  gaps.push_back(gap);
  starts.push_back(start);
}

void Findings::append(const Findings& next) {
  if (next.count == 0) return;
  if (count == 0) first = next.first;
  if (count > 0) offer(last, next.first - last);
  for (std::size_t i = 0; i < next.gaps.size(); ++i) offer(next.starts[i], next.gaps[i]);
  count += next.count;
  last = next.last;
}

Bytes search(Numbers data, const sdk::Slice& slice,
             const std::function<void(Number, Flags)>& sieve) {
  Findings found;
  const auto add = [&found](Number prime) { found.append({1, prime, prime, {}, {}}); };
  if (slice.first == 0 && data[0] <= 2 && data[1] > 2) add(2);
  std::vector<std::uint8_t> flags(kSegment);
  for (sdk::Step step = slice.first; step < slice.end; ++step) {
    const Number first = std::max<Number>(3, data[0] | 1) + 2 * kSegment * step;
    sieve(first, flags);
    for (Number i = 0; i < kSegment && first + 2 * i < data[1]; ++i) {
      if (flags[i] == 0) add(first + 2 * i);
    }
  }
  return encode(found);
}

namespace {

struct Job : sdk::Job {
  SharedMemory memory;
  sdk::Step segments = 0;
  Findings found;

  [[nodiscard]] const SharedMemory& data() const override { return memory; }
  [[nodiscard]] sdk::Step steps() const override { return segments; }
  [[nodiscard]] Bytes save() const override { return encode(found); }
  void restore(ByteView state) override { found = decode<Findings>(state); }
  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& /*outputs*/) override {
    found.append(decode<Findings>(slice_output));
    return sdk::AfterCommit::kContinue;
  }
  std::string finish(sdk::Outputs& outputs) override {
    outputs.append(0, bytes_of(fmt::format("primes {}\n", found.count)));
    for (std::size_t i = 0; i < found.gaps.size(); ++i) {
      outputs.append(0, bytes_of(fmt::format("gap {} after {}\n", found.gaps[i], found.starts[i])));
    }
    return {};
  }
};

struct Runner : sdk::SliceRunner {
  planner::Plans<Sieve> sieves;

  explicit Runner(const planner::Planner& planner) : sieves(planner) {}
  Bytes run(const sdk::JobData& job, const sdk::Slice& slice) override {
    const Numbers data = array_of<const Number>(job.bytes);
    return search(data, slice, [&](Number first, Flags flags) {
      sieves[{}].run(first, data.subspan(2), flags);
    });
  }
};

struct App : sdk::App {
  sdk::AppInfo about{.name = "gaps",
                     .inputs = {"range"},
                     .outputs = {"gaps"},
                     .input_extension = ".range",
                     .repeatability = sdk::Repeatability::kExact,
                     .uses_gpus = true};

  [[nodiscard]] const sdk::AppInfo& info() const override { return about; }
  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& inputs,
                                               const sdk::Options& options) const override {
    if (!options.empty()) throw InputError("", "gaps has no options");
    const std::string text = decode_text(inputs[0].bytes);
    std::vector<Number> data;
    for (const std::string_view word : split(text, " \t\r\n")) {
      const double end = parse_number(word).value_or(-1);
      if (end < 0 || end > 1e14 || end != std::floor(end)) {
        throw InputError(inputs[0].name, excerpt(word) + " is not a whole number from 0 to 1e14");
      }
      data.push_back(static_cast<Number>(end));
    }
    if (data.size() != 2 || data[0] > data[1]) {
      throw InputError(inputs[0].name, "it must hold two numbers, the smaller first");
    }
    const std::vector<Number> primes = odd_primes_to(static_cast<Number>(std::sqrt(data[1])));
    data.insert(data.end(), primes.begin(), primes.end());
    auto job = std::make_unique<Job>();
    job->memory = SharedMemory::copy_of(std::as_bytes(std::span(data)));
    job->segments = (data[1] - data[0]) / (2 * kSegment) + 1;
    return job;
  }
  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& planner) const override {
    return std::make_unique<Runner>(planner);
  }
  void list_problems(const std::vector<sdk::Input>& /*inputs*/,
                     planner::ProblemSet& problems) const override {
    problems.add(Sieve{}, 1);
  }
};

}  // namespace

const sdk::App& app() {
  static const App instance;
  return instance;
}

}  // namespace gaps
