// An OpenCL device that does nothing, and does it at once. null_opencl.cpp defines the functions
// that ebbwork calls, so a program that links it reaches no driver. The device describes itself as
// a large NVIDIA card would. Every read gives zeros, and every launch claims to take a microsecond.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace ebbwork::bench {

struct NullProgram {
  std::string source;
  std::string options = {};
};

struct NullKernel {
  const NullProgram* program;
  std::string name;
  std::map<unsigned, std::size_t> local_bytes = {};  // by argument
};

// If it is set, it is called for each launch, with the work-items in a group.
std::function<void(const NullKernel&, std::size_t)>& launch_listener();

}  // namespace ebbwork::bench
