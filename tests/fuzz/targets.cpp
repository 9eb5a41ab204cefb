#include "tests/fuzz/targets.h"

#include <sys/socket.h>
#include <unistd.h>
#include <zip.h>

#include <array>
#include <stdexcept>

#include "dispatcher/checkpoint.h"
#include "rules/profiles.h"
#include "src/apps/linalg/app.h"
#include "src/apps/linalg/npy.h"
#include "src/apps/multibeam/app.h"
#include "src/apps/multibeam/job.h"
#include "src/apps/multibeam/result/reader.h"
#include "src/apps/multibeam/result/validator.h"
#include "src/apps/multibeam/unit/generator.h"
#include "src/apps/period_search/app.h"
#include "src/apps/period_search/generator.h"
#include "src/ipc/channel.h"
#include "src/planner/scope.h"
#include "src/planner/wisdom_file.h"
#include "src/protocol/messages.h"
#include "tests/fuzz/boinc_files.h"
#include "tests/support/made_up.h"
#include "tests/support/scratch.h"

namespace ebbwork::test {
namespace {

Bytes copy_of(std::string_view text) {
  return {bytes_of(text).begin(), bytes_of(text).end()};
}

void insist(bool holds, const char* claim) {
  if (!holds) throw std::logic_error(claim);
}

// For a parser that may refuse its input, but only by throwing a `Refusal`.
template <class Refusal, void (*kParse)(ByteView)>
bool accepts(ByteView input) {
  try {
    kParse(input);
  } catch (const Refusal&) {
    return false;
  }
  return true;
}

struct FirstOutput : sdk::Outputs {
  void append(std::size_t output, ByteView more) override {
    if (output == 0) bytes.insert(bytes.end(), more.begin(), more.end());
  }
  Bytes bytes;
};

// Returns its first output after no more than `steps`.
Bytes run_briefly(const sdk::App& app, sdk::Job& job, sdk::Step steps) {
  FirstOutput output;
  const std::unique_ptr<sdk::SliceRunner> runner = app.runner(planner::of_references());
  job.begin(output);
  if (job.steps() > 0) {
    job.commit(runner->run({1, job.data().bytes(), job.inputs()},
                           {0, std::min(steps, job.steps()), job.hints()}),
               output);
  }
  job.finish(output);
  return std::move(output.bytes);
}

// A generated unit, cut down until a fuzzer can analyse it many times a second.
Bytes short_unit(multibeam::Encoding encoding = multibeam::Encoding::kSetiathome) {
  static const std::string whole = multibeam::generate_unit(multibeam::kTinyRecipe).text;
  std::string text = whole.substr(0, whole.find("<data "));
  for (const auto& [tag, value] : Texts{{"nsamples", "1024"},
                                        {"analysis_fft_lengths", "56"},
                                        {"autocorr_fftlen", "32"},
                                        {"bsmooth_chunk_size", "64"},
                                        {"bsmooth_boxcar_length", "16"},
                                        {"spike_thresh", "6"},
                                        {"true_angle_range", "0.1"},
                                        {"pot_max_slew", "10"},
                                        {"pulse_thresh", "5"}}) {
    text = with_field(text, tag, value);
  }
  Bytes samples(512);
  Hash noise;
  for (std::byte& pair : samples)
    pair = static_cast<std::byte>(noise.add(bytes_of("n")).value() >> 32);
  return copy_of(text + multibeam::encode_payload(samples, encoding) + "</workunit>\n");
}

std::unique_ptr<sdk::Job> short_job() {
  static const multibeam::WorkUnit unit = multibeam::parse_work_unit("unit", short_unit());
  return multibeam::make_job(unit);
}

void analyse_unit(ByteView input) {
  const multibeam::WorkUnit unit = multibeam::parse_work_unit("unit", input);
  const std::unique_ptr<sdk::Job> job = multibeam::make_job(unit);
  if (unit.header.settings.samples <= 4096) run_briefly(multibeam::app(), *job, 4);
}

std::vector<Bytes> unit_seeds() {
  return {short_unit(), short_unit(multibeam::Encoding::kBinary)};
}

void compare_result(ByteView input) {
  const std::vector<multibeam::Signal> signals = multibeam::parse_result("result", input);
  insist(
      multibeam::compare_results(signals, signals).verdict == multibeam::Verdict::kStronglySimilar,
      "a result matches itself");
}

std::vector<Bytes> result_seeds() {
  const Bytes result = run_briefly(multibeam::app(), *short_job(), 4);
  std::string json = R"({"signals": [{"kind": "spike")";
  for (const multibeam::Field& field : multibeam::fields_of(multibeam::Kind::kSpike)) {
    json += fmt::format(R"(, "{}": 1.5)", field.tag);
  }
  return {result, copy_of(json + "}]}")};
}

void follow_rules(ByteView input) {
  Trial trial(text_of(input), {{"other.rules", "setThrottle(multibeam, 50)"}});
  for (const double time_s : {0.0, 1.0, 1e5}) {
    trial.result("", time_s);
    trial.result("time=23:00 gpuLoad(0)=90 onBattery=true", time_s + 0.5);
  }
}

std::vector<Bytes> rule_seeds() {
  std::vector<Bytes> seeds = {copy_of("include \"other.rules\"\nx = 2 * (3 + 4) / 5\n")};
  for (const rules::Profile& profile : rules::profiles()) seeds.push_back(copy_of(profile.text));
  return seeds;
}

void receive_messages(ByteView input) {
  auto [ours, theirs] = socket_pair();
  send(theirs.get(), input.data(), input.size(), MSG_DONTWAIT);
  protocol::Connection connection(std::move(ours));
  while (const std::optional<protocol::Message> message = connection.receive()) {
    const Bytes bytes = encode(*message);
    insist(encode(decode<protocol::Message>(bytes)) == bytes, "a message is read whole");
    const auto* status = std::get_if<protocol::Status>(&*message);
    if (status != nullptr) decode<rules::RuleResult>(status->rule_result);
  }
}

std::vector<Bytes> message_seeds() {
  using namespace protocol;
  const Grant grant{1.5, 1 << 20, {{"ATI", 0, 0, 0.5, 1}}, 0.5};
  const Progress progress{.fraction = 0.5, .gpus = {{}}};
  const Status status{.tasks = {{"task", "app", grant, progress}},
                      .rule_result = encode(Trial("setThrottle(multibeam, 50)").result()),
                      .gpus = {{}}};
  std::vector<Bytes> seeds;
  for (const Message& message : std::initializer_list<Message>{
           Hello{"app", {{"key", "value"}}}, Welcome{{"in"}, {"out"}},
           Start{"task", grant, {Bytes(9)}}, grant, Checkpoint{Bytes(9)}, progress, Notice{"text"},
           Failure{Failure::Kind::kBadInput, {"file", 1, "cause"}}, LimitState{}, status}) {
    auto [ours, theirs] = socket_pair();
    Connection connection(std::move(ours));
    connection.send(message);
    connection.send(Ping{});
    Bytes& frames = seeds.emplace_back(1 << 16);
    frames.resize(read(theirs.get(), frames.data(), frames.size()));
  }
  return seeds;
}

// No fuzzer could keep a checkpoint's hash right, so any other input is taken for a job's state.
void restore_checkpoint(ByteView input) {
  const bool whole = text_of(input).starts_with("ebbwork");
  const Bytes state =
      whole ? dispatcher::unpack_checkpoint(input).job_state : Bytes(input.begin(), input.end());
  const std::unique_ptr<sdk::Job> job = short_job();
  job->restore(state);
  run_briefly(multibeam::app(), *job, 1);
}

std::vector<Bytes> checkpoint_seeds() {
  const std::unique_ptr<sdk::Job> job = short_job();
  run_briefly(multibeam::app(), *job, 4);
  return {job->save(), dispatcher::pack_checkpoint({1, 4, {{}}, job->save()})};
}

void rewrite_wisdom(ByteView input) {
  const std::string text =
      planner::format_wisdom(planner::parse_wisdom(decode_text(input), "wisdom"));
  try {
    insist(planner::format_wisdom(planner::parse_wisdom(text, "")) == text, "wisdom is kept");
  } catch (const InputError&) {
    insist(false, "wisdom that was written can be read");
  }
}

std::vector<Bytes> wisdom_seeds() {
  planner::Wisdom wisdom;
  wisdom.add(planner::PlanKey{"cpu", "spike 8", 2},
             {"b", planner::Effort::kQuick, 5, "host", {{"a", {1}}, {"b", {2, Seconds(1e-6)}}}});
  wisdom.add(planner::RejectionKey{"host", "cpu", "spike 8", "c", 1}, {"it crashes", 7});
  return {copy_of(planner::format_wisdom(wisdom))};
}

// It is refused if no op takes it.
void run_linalg(ByteView input) {
  const sdk::Input file{"batch", {input.begin(), input.end()}};
  const std::vector<sdk::Options> requests = {
      {{"op", "inverse"}},
      {{"op", "solve"}},
      {{"op", "eig"}},
      {{"op", "eigh"}, {"matrices", "a"}},
      {{"op", "triangular"}, {"triangle", "lower"}, {"packed", "rows"}}};
  bool taken = false;
  for (const sdk::Options& options : requests) {
    const std::vector inputs(linalg::app().files(options).inputs.size(), file);
    std::unique_ptr<sdk::Job> job;
    try {
      job = linalg::app().open(inputs, options);
    } catch (const InputError&) {
      if (!taken && &options == &requests.back()) throw;
      continue;
    }
    taken = true;
    // A small archive can hold a matrix that takes minutes.
    if (job->footprint().step_bytes > (1 << 16) || job->footprint().job_bytes > (1 << 16)) continue;
    const sdk::Input result{"result", run_briefly(linalg::app(), *job, 8)};
    if (job->steps() > 8) continue;
    insist(!linalg::app().compare(result, result), "a result is the same as itself");
  }
}

// Its bytes make finite numbers of any type.
Bytes npy_file(linalg::Type type, const linalg::Shape& shape) {
  Bytes file = linalg::make_npy_header(type, shape);
  for (std::size_t i = 0; i < linalg::product_of(shape, bytes_in(type)); ++i) {
    file.push_back(static_cast<std::byte>(0x3c + i * i % 7));
  }
  return file;
}

std::vector<Bytes> npy_seeds() {
  using enum linalg::Type;
  const Bytes four_axes = npy_file(kFloat32, {2, 3, 2, 2});
  return {npy_file(kFloat64, {2, 3, 3}),
          npy_file(kComplex128, {1}),
          npy_file(kComplex64, {3, 3}),
          npy_file(kBool, {2, 1, 2, 2}),
          four_axes,
          copy_of(replaced(std::string(text_of(four_axes)), "'<f4', 'fortran_order': False",
                           "'>i4', 'fortran_order':  True"))};
}

Bytes npz_file(zip_int32_t method) {
  const Scratch folder;
  const std::array<std::pair<const char*, Bytes>, 2> members = {
      {{"a.npy", npy_file(linalg::Type::kFloat64, {2, 1, 3, 3})},
       {"b.npy", npy_file(linalg::Type::kInt16, {4, 3, 2})}}};
  zip_t* const archive = zip_open((folder / "seed.npz").c_str(), ZIP_CREATE, nullptr);
  insist(archive != nullptr, "an archive can be made");
  for (const auto& [name, bytes] : members) {
    zip_source_t* const source = zip_source_buffer(archive, bytes.data(), bytes.size(), 0);
    zip_set_file_compression(archive, zip_file_add(archive, name, source, 0), method, 0);
  }
  insist(zip_close(archive) == 0, "an archive can be written");
  return read_file(folder / "seed.npz");
}

std::vector<Bytes> npz_seeds() {
  return {npz_file(ZIP_CM_STORE), npz_file(ZIP_CM_DEFLATE)};
}

// It takes a unit, or a result.
void read_light_curves(ByteView input) {
  const sdk::App& app = period_search::app();
  const sdk::Input file{"curves", {input.begin(), input.end()}};
  if (app.recognise(input) == sdk::FileKind::kOutput) {
    insist(app.judge(file, file).has_value() && !app.report(file).headline.empty(), "no verdict");
    return;
  }
  const std::unique_ptr<sdk::Job> job = app.open({file}, {});
  const period_search::Unit unit = period_search::parse_unit(file);
  if (unit.stop_condition <= 50 && unit.least_steps <= 50) run_briefly(app, *job, 1);
}

std::vector<Bytes> light_curve_seeds() {
  period_search::Unit unit = period_search::make_up_asteroid({12, 2}, 1).unit;
  unit.resolution = {2, 2, 2};
  unit.stop_condition = 2;
  return {copy_of(format_unit(unit)), copy_of("5.00000000  0.250000  3.000000  0.1   10  -20\n")};
}

}  // namespace

std::span<const FuzzTarget> fuzz_targets() {
  static constexpr auto kTargets = std::to_array<FuzzTarget>({
      {"unit", accepts<InputError, analyse_unit>, unit_seeds},
      {"result", accepts<InputError, compare_result>, result_seeds},
      {"rules", accepts<InputError, follow_rules>, rule_seeds},
      {"protocol", accepts<Error, receive_messages>, message_seeds},
      {"checkpoint", accepts<Error, restore_checkpoint>, checkpoint_seeds},
      {"wisdom", accepts<InputError, rewrite_wisdom>, wisdom_seeds},
      {"npy", accepts<InputError, run_linalg>, npy_seeds},
      {"npz", accepts<InputError, run_linalg>, npz_seeds},
      {"light_curves", accepts<InputError, read_light_curves>, light_curve_seeds},
      {"boinc_files", accepts<InputError, edit_boinc_files>, boinc_file_seeds},
  });
  return kTargets;
}

}  // namespace ebbwork::test
