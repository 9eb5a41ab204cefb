// All that an app needs on the CPU. See docs/sdk.md.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "src/base/non_copyable.h"
#include "src/base/serial.h"
#include "src/base/text.h"
#include "src/base/yield.h"
#include "src/planner/family.h"
#include "src/planner/plans.h"
#include "src/planner/tuning_problem.h"
#include "src/sdk/job.h"
#include "src/sdk/presentation.h"
#include "src/sdk/slice.h"

namespace ebbwork::sdk {

enum class Repeatability : std::uint8_t {
  kExact,  // the same bytes from every device and plan
  kWithinTolerance,
};

struct AppInfo {
  std::string name;
  // BOINC's logical file names, unless App::files() says otherwise. There is at least one output.
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  // The extension by which inputs are found in a folder, such as ".wu". It must be in lower case.
  std::string input_extension;
  // Inputs are read into the memory that all tasks share, so larger ones are refused unread.
  std::uint64_t largest_input_bytes = std::uint64_t{1} << 30;
  Repeatability repeatability = Repeatability::kWithinTolerance;
  // Whether its slices may run on a GPU, by an OpenclApp or by way of arrays.
  bool uses_gpus = false;
  // If this is set, a GPU without double precision is not used.
  bool needs_doubles = false;
  // If this is set, its inputs stay in their files, whatever their size; see Input and
  // Job::inputs().
  bool reads_in_pieces = false;
  // `ebbwork run` ends the name of each result with its logical name, or with its entry here.
  std::map<std::string, std::string> result_endings = {};
  // `ebbwork attach` chooses this app for that project, and gives it at least that version number.
  std::string project_url = {};
  int project_version = 0;
  // The values that `ebbwork generate --size` takes, the default first. An app that has any must
  // override generate().
  std::vector<std::string> generated_sizes = {};
  // A file with this extension, such as ".zip", holds all the inputs of a task. Lower case.
  std::string archive_extension = {};
  // The commands refuse a larger result without reading it, unless the app reads in pieces.
  std::uint64_t largest_output_bytes = UINT64_MAX;
};

using Options = std::map<std::string, std::string>;

// The logical names of one task's files.
struct Files {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

// A made-up task with one input, for `ebbwork check-gpu`.
struct Sample {
  std::string name;
  std::string input;
  Options options = {};
  // A sample should take one core a few seconds at most, and its results are compared. One that is
  // only timed should keep a fast GPU busy for a second or more, and is stopped if it takes long.
  bool only_timed = false;
};

enum class FileKind : std::uint8_t { kUnknown, kInput, kOutput };

// A science application. It has no state of its own, and may be called from many threads at once.
class App : public Polymorphic {
public:
  [[nodiscard]] virtual const AppInfo& info() const = 0;

  // Override this if options add or drop files. Must be quick. Throws InputError for a bad option.
  [[nodiscard]] virtual Files files(const Options& /*options*/) const {
    return {info().inputs, info().outputs};
  }

  // Reads and prepares a task's inputs. Throws InputError for a bad input or option.
  [[nodiscard]] virtual std::unique_ptr<Job> open(const std::vector<Input>& inputs,
                                                  const Options& options) const = 0;

  // `planner` outlives the runner.
  [[nodiscard]] virtual std::unique_ptr<SliceRunner> runner(
      const planner::Planner& planner) const = 0;

  // Adds the problems that its runners ask the planner about, for `ebbwork bench` to plan: those of
  // these inputs, or with none, those of typical ones. Throws InputError for a bad input.
  virtual void list_problems(const std::vector<Input>& /*inputs*/,
                             planner::ProblemSet& /*problems*/) const {}

  // Compares a GPU's runner, the suspect, with the CPU's, on or around one step. Returns what is
  // wrong with the suspect, if anything. A GPU's slices are committed only after such a check. By
  // default, an exact app's two runners must return the same bytes, given no hints, and any other's
  // pass.
  [[nodiscard]] virtual std::optional<std::string> spot_check(const JobData& data, Step step,
                                                              SliceRunner& suspect,
                                                              SliceRunner& trusted) const;

  // The validator. It says how two versions of one output differ, or gives nothing if they agree.
  // By default they must have the same bytes. Throws InputError for one that cannot be read.
  [[nodiscard]] virtual std::optional<std::string> compare(const Input& expected,
                                                           const Input& actual) const;

  // Reads the outputs of a finished task.
  [[nodiscard]] virtual Summary summarise(const std::vector<Input>& /*outputs*/) const {
    return {};
  }

  // Tells from a file's first few kilobytes what it is to this app. Commands choose their app by
  // this, and by AppInfo::input_extension.
  [[nodiscard]] virtual FileKind recognise(ByteView /*start*/) const { return FileKind::kUnknown; }

  // Gives a fuller verdict than compare() does, if the app has one. An `actual` that cannot be
  // opened comes as an empty one. Throws InputError if `expected` cannot be read, and may do so for
  // `actual`.
  [[nodiscard]] virtual std::optional<Verdict> judge(const Input& /*expected*/,
                                                     const Input& /*actual*/) const {
    return std::nullopt;
  }

  // Reads the first output of a finished task. Throws InputError if it is bad, or if the app makes
  // no reports.
  [[nodiscard]] virtual Report report(const Input& output) const;

  // The same seed and size give the same bytes.
  [[nodiscard]] virtual GeneratedInput generate(std::string_view size, std::uint64_t seed) const;

  // By default, an app that generates its one input has that of the first size as its sample.
  [[nodiscard]] virtual std::vector<Sample> samples() const;

  // Gives all that the first output of a finished task holds, for `ebbwork table`. The columns are
  // the same for every output, and an empty text stands for no value. Throws InputError if the
  // output is bad, or if the app makes no tables.
  [[nodiscard]] virtual Summary tabulate(const Input& output) const;
};

// The apps that are linked into an executable. The first is the default.
using Apps = std::vector<const App*>;

// How the name of an offline result ends, given the output's logical name.
std::string result_ending(const AppInfo& app, const std::string& output);

// These read a file in the form that the app wants, and throw InputError if it is too large.
Input take_input(const AppInfo& app, std::string name, Fd file);
Input take_output(const AppInfo& app, std::string name, Fd file);

std::vector<std::string> names_of(const Apps& apps);

// Throws InputError, listing the names, if there is no such app. An empty name means the default.
const App& find_app(const Apps& apps, std::string_view name);

}  // namespace ebbwork::sdk
