ebbwork_library(device
  SOURCES cpu.cpp double_rate.cpp topology.cpp
  PUBLIC ebbwork::platform
  PRIVATE hwloc::hwloc hwy::hwy)
# Apart, so that a GPU's process has no hwloc to clash with its driver's.
set_source_files_properties(topology.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

ebbwork_opencl_part(device
  SOURCES
    opencl/api.cpp opencl/cache_folder.cpp opencl/context.cpp opencl/discovery.cpp 
    opencl/kernel_cache.cpp opencl/queue.cpp
  PUBLIC OpenCL::OpenCL)
target_compile_definitions(ebbwork_device_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120)
