ebbwork_module(linalg
  SOURCES app.cpp job.cpp npy.cpp options.cpp setup.cpp slices.cpp stack.cpp validator.cpp
  PUBLIC ebbwork::linalg_kernels ebbwork::sdk)

ebbwork_opencl_part(linalg
  SOURCES opencl/app.cpp
  PUBLIC ebbwork::linalg_kernels_opencl)
