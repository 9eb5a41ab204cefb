#include "src/apps/period_search/opencl/app.h"

#include "src/apps/period_search/app.h"
#include "src/apps/period_search/opencl/fit.h"
#include "src/apps/period_search/slices.h"

namespace ebbwork::period_search {
namespace {

class DeviceRunner : public sdk::OpenclRunner {
public:
  DeviceRunner(const opencl::Planner& planner, opencl::Queue& queue)
      : queue_(queue), plans_(planner, queue) {}

  Bytes run(const sdk::JobData& data, opencl::Mirror& mirror, const sdk::Slice& slice) override {
    const Search search(data.bytes);
    const auto hints = decode<Hints>(slice.hints);
    const Observations& observations = search.observations();
    std::vector<Parameters> starts;
    starts.reserve(slice.end - slice.first);
    for (sdk::Step step = slice.first; step < slice.end; ++step)
      starts.push_back(hints.settings(search, step).start);
    std::vector<Solution> solutions;
    for (const FitResult& result :
         plans_[search.problem()].run({observations, mirror.of(observations.curves, queue_),
                                       mirror.of(observations.batches, queue_)},
                                      hints.settings(search, slice.first), starts)) {
      solutions.push_back(search.solution_of(result));
    }
    return encode(solutions);
  }

private:
  opencl::Queue& queue_;
  opencl::Plans<FitOnGpu> plans_;
};

class PeriodSearchOpenclApp : public sdk::OpenclApp {
public:
  [[nodiscard]] const sdk::App& app() const override { return period_search::app(); }

  void expected_problems(ByteView job_data, opencl::ProblemSet& problems) const override {
    problems.add<FitOnGpu>(Search(job_data).problem());
  }

  void list_problems(const std::vector<sdk::Input>& inputs,
                     opencl::ProblemSet& problems) const override {
    problems.add<FitOnGpu>(problem_of(inputs));
  }

  [[nodiscard]] std::unique_ptr<sdk::OpenclRunner> runner(const opencl::Planner& planner,
                                                          opencl::Queue& queue) const override {
    return std::make_unique<DeviceRunner>(planner, queue);
  }
};

}  // namespace

const sdk::OpenclApp& opencl_app() {
  static const PeriodSearchOpenclApp instance;
  return instance;
}

}  // namespace ebbwork::period_search
