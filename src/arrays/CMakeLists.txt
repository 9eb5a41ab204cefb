ebbwork_library(arrays
  SOURCES
    backend.cpp batch_operations.cpp operations.cpp placement.cpp solo_planner.cpp storage.cpp
    stream.cpp
  PUBLIC ebbwork::array_kernels ebbwork::linalg_kernels)

ebbwork_opencl_part(arrays
  SOURCES
    opencl/backend.cpp opencl/device_list.cpp opencl/generators.cpp opencl/gpu.cpp
    opencl/problems.cpp opencl/serve.cpp
  KERNELS opencl/generator.cl
  PRIVATE ebbwork::array_kernels_opencl ebbwork::gpu_opencl ebbwork::linalg_kernels_opencl)
