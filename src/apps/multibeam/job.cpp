#include "src/apps/multibeam/job.h"

#include "src/apps/multibeam/result/writer.h"
#include "src/apps/multibeam/search/confirmer.h"
#include "src/apps/multibeam/search/screener.h"
#include "src/apps/multibeam/search/sweeper.h"
#include "src/base/serial.h"

namespace ebbwork::multibeam {
namespace {

// This version covers the encoding of Findings, and the numbering of the steps.
constexpr std::uint32_t kStateVersion = 2;

void write(sdk::Outputs& outputs, std::string_view text) {
  outputs.append(0, bytes_of(text));
}

class MultibeamJob : public sdk::Job {
public:
  explicit MultibeamJob(const WorkUnit& unit)
      : header_(unit.header),
        memory_(prepare_analysis(unit)),
        analysis_(memory_.bytes()),
        confirmer_(analysis_, header_.observation),
        findings_(header_.settings.max_signals) {
    for (sdk::Step end = kCostStride; end <= analysis_.steps().size(); end += kCostStride) {
      costs_before_.push_back(cost_up_to(end - kCostStride, end));
    }
  }

  [[nodiscard]] const SharedMemory& data() const override { return memory_; }
  [[nodiscard]] sdk::Step steps() const override { return analysis_.steps().size(); }
  [[nodiscard]] double cost_before(sdk::Step step) const override {
    return cost_up_to(step - step % kCostStride, step);
  }

  [[nodiscard]] sdk::Footprint footprint() const override {
    const Settings& settings = header_.settings;
    // Confirming an autocorrelation takes the most: a spectrum, its transform and their tables.
    const std::size_t confirming = 32 * settings.lengths().back();
    return {memory_.bytes().size() + sizeof(double) * costs_before_.size() + confirming,
            screener_bytes(analysis_)};
  }

  void begin(sdk::Outputs& outputs) override { write(outputs, result_opening(header_.text)); }

  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& outputs) override {
    const auto output = decode<SliceOutput>(slice_output);
    confirm_all(output.nominees);
    sweeps_.add_from_cpu(analysis_, output);
    return write_reports(outputs);
  }

  // If a faulty GPU has made up a score, that may have pushed a true best out of the slice's
  // shortlist, so the whole slice is then refused.
  sdk::AfterCommit commit_unverified(ByteView slice_output, sdk::Outputs& outputs) override {
    sweeps_.note_gpu_slice();
    Findings before = findings_;
    if (confirm_all(decode<SliceOutput>(slice_output).nominees)) return write_reports(outputs);
    findings_ = std::move(before);
    return sdk::AfterCommit::kRefuted;
  }

  std::string finish(sdk::Outputs& outputs) override {
    // The server recognises an overflow by these words. The result file then simply stops.
    if (findings_.overflowed()) return "SETI@Home Informational message -9 result_overflow";
    for (const Signal& type : signal_types()) {
      std::optional<Signal> best = findings_.best(type.kind);
      // The validator expects a best Gaussian, even if it has to be all zeros.
      if (!best && type.kind == Kind::kGaussian) best = type;
      if (!best || !type.best) continue;
      best->best = true;
      write(outputs, result_record(*best));
    }
    write(outputs, kResultClosing);
    return {};
  }

  [[nodiscard]] Bytes hints() const override {
    return encode(SliceHints{findings_.standing(), sweeps_.wants_more(), sweeps_.outcomes()});
  }
  [[nodiscard]] Bytes save() const override { return encode(kStateVersion, findings_); }

  void restore(ByteView state) override {
    serial::Reader reader(state);
    if (reader.next<std::uint32_t>() != kStateVersion) {
      throw Error("it is from another version of the app");
    }
    auto findings = reader.next<Findings>();
    for (const Kind kind : kKinds) {
      const std::optional<Signal> best = findings.best(kind);
      if (best && best->kind != kind) throw Error("it is damaged");
    }
    findings_ = std::move(findings);
  }

private:
  // A sum of costs is kept only for every eighth step. One for every step would add an eighth to a
  // job's memory.
  static constexpr sdk::Step kCostStride = 8;

  // Goes on from the sum that is kept for the step `known`.
  [[nodiscard]] double cost_up_to(sdk::Step known, sdk::Step end) const {
    double cost = costs_before_[known / kCostStride];
    for (const StepPlan& step : analysis_.steps().subspan(known, end - known)) {
      cost += estimate_cost(analysis_.plan(step.pair), step);
    }
    return cost;
  }

  // Returns whether the exact search has confirmed the scores of all the nominees.
  bool confirm_all(const std::vector<Nominee>& nominees) {
    bool borne_out = true;
    for (const Nominee& nominee : nominees) {
      if (findings_.depends_on(nominee)) borne_out &= confirmer_.confirm(nominee, findings_);
    }
    return borne_out;
  }

  sdk::AfterCommit write_reports(sdk::Outputs& outputs) {
    for (const Signal& signal : findings_.take_reports()) write(outputs, result_record(signal));
    return findings_.overflowed() ? sdk::AfterCommit::kEndJob : sdk::AfterCommit::kContinue;
  }

  Header header_;
  SharedMemory memory_;
  Analysis analysis_;
  Confirmer confirmer_;
  Findings findings_;
  SweepStore sweeps_;
  std::vector<double> costs_before_ = {0};  // of steps 0, kCostStride, ...
};

}  // namespace

std::unique_ptr<sdk::Job> make_job(const WorkUnit& unit) {
  return std::make_unique<MultibeamJob>(unit);
}

}  // namespace ebbwork::multibeam
