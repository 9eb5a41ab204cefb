ebbwork_module(device
  SOURCES cpu.cpp topology.cpp
  PUBLIC ebbwork::base
  PRIVATE hwloc::hwloc hwy::hwy)

ebbwork_opencl_part(device
  SOURCES opencl/api.cpp opencl/context.cpp opencl/discovery.cpp opencl/queue.cpp
  PUBLIC OpenCL::OpenCL)
target_compile_definitions(ebbwork_device_opencl PUBLIC CL_TARGET_OPENCL_VERSION=120)
