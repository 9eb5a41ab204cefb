ebbwork_module(arrays
  SOURCES backend.cpp operations.cpp solo_planner.cpp storage.cpp
  PUBLIC ebbwork::array_kernels
  PRIVATE ebbwork::protocol)

ebbwork_opencl_part(arrays
  SOURCES opencl/backend.cpp opencl/gpu.cpp opencl/serve.cpp
  PRIVATE ebbwork::array_kernels_opencl ebbwork::gpu_opencl)
