// What an author's own tests use: the test kit, the encoding and the errors.
// It reads the file `five` in the current folder.

#include <ebbwork/sdk/test_kit.h>
#include <fcntl.h>

#include <iostream>

#include "../gaps/gaps.h"

namespace released {
namespace {

using namespace ebbwork;

// It breaks a promise: its count of steps is not in its checkpoints.
struct ForgetfulJob : sdk::Job {
  SharedMemory memory = SharedMemory(8);
  std::uint64_t count = 0;

  [[nodiscard]] const SharedMemory& data() const override { return memory; }
  [[nodiscard]] sdk::Step steps() const override { return 20; }
  sdk::AfterCommit commit(ByteView slice_output, sdk::Outputs& /*outputs*/) override {
    count += decode<sdk::Step>(slice_output);
    return sdk::AfterCommit::kContinue;
  }
  std::string finish(sdk::Outputs& outputs) override {
    outputs.append(0, encode(count));
    return {};
  }
};

struct Counter : sdk::SliceRunner {
  Bytes run(const sdk::JobData& /*job*/, const sdk::Slice& slice) override {
    return encode(slice.end - slice.first);
  }
};

struct Forgetful : sdk::App {
  sdk::AppInfo about{"forgetful", {"in"}, {"out"}, ".in"};

  [[nodiscard]] const sdk::AppInfo& info() const override { return about; }
  [[nodiscard]] std::unique_ptr<sdk::Job> open(const std::vector<sdk::Input>& /*inputs*/,
                                               const sdk::Options& /*options*/) const override {
    return std::make_unique<ForgetfulJob>();
  }
  [[nodiscard]] std::unique_ptr<sdk::SliceRunner> runner(
      const planner::Planner& /*planner*/) const override {
    return std::make_unique<Counter>();
  }
};

void use_test_kit(const sdk::App& app) {
  const ByteView range = bytes_of("0 2e6");
  const sdk::Input input{.name = "range", .bytes = {range.begin(), range.end()}};
  int kept = 0;
  int broken = 0;
  for (const sdk::Promise& promise : sdk::verify(app, {input}, sdk::Options{})) {
    if (!promise.name.empty()) ++(promise.breach.has_value() ? broken : kept);
  }
  fmt::print("{}: {} {}\n", app.info().name, kept, broken);
}

struct Record {
  std::int16_t number = 0;
  std::string text;
  std::vector<float> list;
  std::optional<bool> maybe;
  std::variant<double, std::uint8_t> either;

  static auto fields(auto& r) { return std::tie(r.number, r.text, r.list, r.maybe, r.either); }
};

void use_encoding() {
  const Bytes bytes = encode(Record{-2, "ab", {1.5F}, true, std::uint8_t{9}});
  fmt::print("encoded:");
  for (const std::byte byte : bytes) fmt::print(" {}", std::to_integer<int>(byte));
  fmt::print("\nround trip: {:d}\n", encode(decode<Record>(bytes)) == bytes);
  fmt::print("several: {}\n", decode<std::uint16_t>(encode(std::uint8_t{1}, std::uint8_t{2})));
  try {
    decode<Record>(std::span(bytes).first(5));
  } catch (const Error&) {
    fmt::print("cut short: 1\n");
  }
}

void use_errors() {
  static_assert(std::is_base_of_v<std::runtime_error, Error>);
  static_assert(std::is_base_of_v<Error, InputError> && std::is_base_of_v<Error, Setback>);
  const InputError error(Flaw{"a.txt", 3, "too long"});
  fmt::print("flaw: {} {:d} {:d}\n", error.flaw().line, error.flaw().message() == error.what(),
             std::string_view(error.what()) == "a.txt:3: too long");
}

void use_app_functions(const sdk::App& app) {
  const sdk::AppInfo& info = app.info();
  fmt::print("defaults: {:d} {:d} {:d} {:d}\n",
             info.repeatability == sdk::Repeatability::kWithinTolerance, info.uses_gpus,
             info.needs_doubles, info.reads_in_pieces);
  const sdk::Apps apps = {&gaps::app(), &app};
  fmt::print("found: {:d} {:d} {}\n", &sdk::find_app(apps, "") == &gaps::app(),
             &sdk::find_app(apps, "forgetful") == &app, sdk::names_of(apps).size());
  fmt::print("taken: {} {}\n", sdk::take_input(info, "in", Fd(open("five", O_RDONLY))).bytes.size(),
             sdk::take_output(info, "out", Fd(open("five", O_RDONLY))).size());
}

}  // namespace
}  // namespace released

int main() {
  try {
    const released::Forgetful forgetful;
    released::use_test_kit(gaps::app());
    released::use_test_kit(forgetful);
    released::use_encoding();
    released::use_errors();
    released::use_app_functions(forgetful);
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
