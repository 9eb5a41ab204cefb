#include "src/apps/multibeam/opencl/app.h"

#include "kernels/autocorr/opencl.h"
#include "kernels/coarse/opencl.h"
#include "kernels/gaussian/opencl.h"
#include "kernels/pulse/opencl.h"
#include "kernels/spectrum/opencl.h"
#include "kernels/spike/opencl.h"
#include "kernels/triplet/opencl.h"
#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/opencl/screener.h"
#include "src/apps/multibeam/search/analysis.h"
#include "src/apps/multibeam/search/problems.h"

namespace ebbwork::multibeam {
namespace {

// At chirp rate 0, every FFT length in use has a pair, and that pair has every search which is ever
// run at that length.
void add_pair(const Settings& settings, const Pair& pair, opencl::ProblemSet& problems) {
  if (pair.chirp != 0) return;
  const LengthPlan plan = plan_length(settings, pair.length);
  problems.add<kernels::SpectrumOnGpu>({pair.length});
  if (plan.spikes) problems.add<kernels::SpikeOnGpu>({pair.length});
  if (plan.autocorrs) problems.add<kernels::AutocorrOnGpu>({pair.length});
  if (plan.swept) problems.add<kernels::CoarseOnGpu>(plan.coarse());
  if (pair.gaussians) problems.add<kernels::GaussianOnGpu>(plan.gaussian);
  if (plan.triplets) problems.add<kernels::TripletOnGpu>({plan.grid});
  if (pair.pulses) problems.add<kernels::PulseOnGpu>({plan.grid, pair.length});
}

class MultibeamOpenclApp : public sdk::OpenclApp {
public:
  [[nodiscard]] const sdk::App& app() const override { return multibeam::app(); }

  void expected_problems(ByteView job_data, opencl::ProblemSet& problems) const override {
    const Analysis analysis(job_data);
    for (const StepPlan& step : analysis.steps())
      add_pair(analysis.settings(), step.pair, problems);
  }

  void list_problems(const std::vector<sdk::Input>& inputs,
                     opencl::ProblemSet& problems) const override {
    const std::vector<Header> headers =
        inputs.empty() ? typical_headers()
                       : std::vector{parse_work_unit(inputs[0].name, inputs[0].bytes).header};
    for (const Header& header : headers) {
      for (const Pair& pair : make_pair_table(header).pairs)
        add_pair(header.settings, pair, problems);
    }
  }

  [[nodiscard]] std::unique_ptr<sdk::OpenclRunner> runner(const opencl::Planner& planner,
                                                          opencl::Queue& queue) const override {
    return make_opencl_screener(planner, queue);
  }
};

}  // namespace

const sdk::OpenclApp& opencl_app() {
  static const MultibeamOpenclApp instance;
  return instance;
}

}  // namespace ebbwork::multibeam
