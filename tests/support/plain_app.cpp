// A BOINC app that knows nothing of ebbwork, to stand for other projects' apps.
//
//   plain-app single|threads|wrapper|gpu
//
// Its input file "in" holds a number of steps of about a millisecond. It writes that, and the sum
// of their numbers, to "out", so a step that is lost or done twice shows. With "threads", two
// threads share the steps. With "wrapper", a child process does them, and is suspended as BOINC's
// wrapper does it. With "gpu", each step is a kernel on the OpenCL device that the client has
// named.

#include <CL/cl.h>
#include <boinc_api.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <fstream>
#include <functional>
#include <future>
#include <string>
#include <thread>

namespace {

constexpr const char* kKernel = R"(kernel void run(global ulong* x) {
  ulong value = *x;
  for (int i = 0; i < 1 << 20; ++i) value = value * 6364136223846793005UL + (value >> 33) + 1;
  *x = value;
})";

using Step = std::function<std::uint64_t(std::uint64_t)>;

std::uint64_t step_on_cpu(std::uint64_t value) {
  for (int i = 0; i < 1 << 20; ++i) value = value * 6364136223846793005U + (value >> 33) + 1;
  return value;
}

Step step_on_gpu(int index) {
  cl_platform_id platform = nullptr;
  std::array<cl_device_id, 8> devices{};
  clGetPlatformIDs(1, &platform, nullptr);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, devices.size(), devices.data(), nullptr);
  cl_device_id device = devices.at(index);
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, nullptr);
  const char* source = kKernel;
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, nullptr);
  if (clBuildProgram(program, 1, &device, "", nullptr, nullptr) != CL_SUCCESS) boinc_finish(1);
  cl_kernel kernel = clCreateKernel(program, "run", nullptr);
  cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof(cl_ulong), nullptr, nullptr);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), static_cast<void*>(&buffer));
  return [=](std::uint64_t value) {
    const std::size_t one = 1;
    clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof value, &value, 0, nullptr, nullptr);
    clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr);
    clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr);
    return value;
  };
}

std::string resolved(const char* name) {
  std::string path;
  boinc_resolve_filename_s(name, path);
  return path;
}

struct Progress {
  std::uint64_t steps = 0;
  std::uint64_t done = 0;
  std::uint64_t sum = 0;

  Progress() {
    std::ifstream(resolved("in")) >> steps;
    std::ifstream("checkpoint") >> done >> sum;
  }

  void save() const {
    std::ofstream("checkpoint.new") << done << ' ' << sum << '\n';
    (void)std::rename("checkpoint.new", "checkpoint");
  }

  // A test can end a long task early with this file, which holds a smaller number of steps.
  [[nodiscard]] bool is_complete() {
    std::ifstream("../../fewer_steps") >> steps;
    return done >= steps;
  }

  void advance(const Step& step, bool on_two_threads) {
    const std::uint64_t end = done + (on_two_threads ? 500 : 20);
    std::atomic<std::uint64_t> next = done;
    const auto add_up = [&] {
      std::uint64_t part = 0;
      for (std::uint64_t i = next++; i < end; i = next++) part += step(i) != i ? i : 0;
      return part;
    };
    auto other = std::async(on_two_threads ? std::launch::async : std::launch::deferred, add_up);
    sum += add_up();
    sum += other.get();
    done = end;
  }
};

void compute(const Step& step, bool on_two_threads) {
  Progress progress;
  while (!progress.is_complete()) {
    progress.advance(step, on_two_threads);
    boinc_fraction_done(static_cast<double>(progress.done) / static_cast<double>(progress.steps));
    if (boinc_time_to_checkpoint() == 0) continue;
    progress.save();
    boinc_checkpoint_completed();
  }
  progress.save();
}

[[noreturn]] void compute_as_child() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  Progress progress;
  while (!progress.is_complete()) {
    progress.advance(step_on_cpu, false);
    if (progress.done % 1000 == 0) progress.save();
  }
  progress.save();
  _exit(0);
}

void supervise(pid_t child) {
  bool is_suspended = false;
  while (waitpid(child, nullptr, WNOHANG) == 0) {
    BOINC_STATUS status;
    boinc_get_status(&status);
    if (status.quit_request != 0 || status.abort_request != 0 || status.no_heartbeat != 0) _exit(0);
    if (is_suspended != (status.suspended != 0)) {
      is_suspended = !is_suspended;
      kill(child, is_suspended ? SIGSTOP : SIGCONT);
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string kind = argc > 1 ? argv[1] : "single";
  const pid_t child = kind == "wrapper" ? fork() : -1;
  if (child == 0) compute_as_child();

  BOINC_OPTIONS options;
  boinc_options_defaults(options);
  options.direct_process_action = kind == "wrapper" ? 0 : 1;
  boinc_init_options(&options);
  APP_INIT_DATA init;
  boinc_get_init_data(init);
  if (child > 0) {
    supervise(child);
  } else {
    compute(kind == "gpu" ? step_on_gpu(init.gpu_opencl_dev_index) : step_on_cpu,
            kind == "threads");
  }
  const Progress result;
  std::ofstream(resolved("out")) << result.done << ' ' << result.sum << '\n';
  boinc_finish(0);
}
