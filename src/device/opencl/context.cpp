#include "src/device/opencl/context.h"

#include <fmt/format.h>

#include "src/base/serial.h"
#include "src/platform/bundled_files.h"

namespace ebbwork::opencl {
namespace {

// The binary is stored with its hash, because drivers crash on a damaged one.
struct CachedProgram {
  Bytes binary;
  std::uint64_t hash = 0;

  static auto fields(auto& self) { return std::tie(self.binary, self.hash); }
};

// A cache that cannot be written costs only time.
void store(cl_program program, const fs::path& file) try {
  CachedProgram cached{
      Bytes(info<std::size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES))};
  std::byte* destination = cached.binary.data();
  check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof destination,
                         static_cast<void*>(&destination), nullptr),
        "cannot fetch a program");
  cached.hash = hash_of(cached.binary);
  write_atomically(file, encode(cached));
} catch (const Error&) {
  return;
}

// Older versions of PoCL can abort in pocl_release_dlhandle_cache() if one kernel runs in two
// queues at once, with different offsets.
bool needs_one_queue(const device::Gpu& gpu) {
  return gpu.platform == "Portable Computing Language" &&
         parse_number(gpu.driver.substr(0, gpu.driver.find('.'))) < 7;
}

std::string first_error_in(std::string_view log) {
  for (const std::string_view line : split(log, "\n")) {
    if (line.find("error") != std::string_view::npos) return printable(line.substr(0, 300));
  }
  return printable(trim(log).substr(0, 300));
}

}  // namespace

Context::Context(Device device, const fs::path& state_dir)
    : device_(std::move(device)),
      context_(create("cannot open the device", clCreateContext, nullptr, 1U, &device_.id, nullptr,
                      nullptr)),
      cache_(state_dir) {
  if (needs_one_queue(gpu())) only_queue_ = make_queue();
}

QueueHandle Context::make_queue() {
  constexpr std::string_view kAction = "cannot create a queue";
  if (only_queue_) check(clRetainCommandQueue(only_queue_.get()), kAction);
  return QueueHandle(only_queue_ ? only_queue_.get()
                                 : create(kAction, clCreateCommandQueue, get(), id(),
                                          cl_command_queue_properties{CL_QUEUE_PROFILING_ENABLE}));
}

cl_program Context::program(std::initializer_list<std::string_view> sources,
                            const std::string& options) {
  const std::string text = fmt::to_string(fmt::join(sources, ""));
  const std::uint64_t key = hash_of(encode(gpu().identity(), options, text));
  const std::scoped_lock lock(mutex_);
  Program& program = programs_[key];
  if (program) return program.get();

  const std::string all_options =
      options.starts_with("-cl-std") ? options : "-cl-std=CL1.2 " + options;
  const fs::path file = cache() / fmt::format("{:016x}.bin", key);
  if (!cache().empty()) program = load(file, all_options);
  if (program) return program.get();

  for (const fs::path& bundled : find_bundled(file.filename().native())) {
    program = load(bundled, all_options);
    if (program) return program.get();
  }
  program = compile(text, all_options);
  if (!cache().empty()) store(program.get(), file);
  return program.get();
}

// It returns null if the file is missing or unusable.
Context::Program Context::load(const fs::path& file, const std::string& options) const try {
  const auto cached = decode<CachedProgram>(read_file(file));
  if (cached.hash != hash_of(cached.binary)) return nullptr;
  const std::size_t size = cached.binary.size();
  const auto* binary = reinterpret_cast<const unsigned char*>(cached.binary.data());
  Program program(create("cannot load a program", clCreateProgramWithBinary, get(), 1U, &device_.id,
                         &size, &binary, nullptr));
  check(clBuildProgram(program.get(), 1, &device_.id, options.c_str(), nullptr, nullptr),
        "cannot load a program");
  return program;
} catch (const Error&) {
  return nullptr;
}

Context::Program Context::compile(const std::string& text, const std::string& options) const {
  const char* characters = text.c_str();
  Program program(create("cannot compile a program", clCreateProgramWithSource, get(), 1U,
                         &characters, nullptr));
  const cl_int code =
      clBuildProgram(program.get(), 1, &device_.id, options.c_str(), nullptr, nullptr);
  // Drivers have codes of their own for what their later stages refuse.
  if (code != CL_SUCCESS && code != CL_OUT_OF_HOST_MEMORY && code != CL_OUT_OF_RESOURCES) {
    const auto log =
        info<std::string>(clGetProgramBuildInfo, program.get(), device_.id, CL_PROGRAM_BUILD_LOG);
    throw CompileError(
        fmt::format("it does not compile (OpenCL error {}): {}", code, first_error_in(log)));
  }
  check(code, "cannot compile a program");
  return program;
}

}  // namespace ebbwork::opencl
