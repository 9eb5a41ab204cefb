ebbwork_library(linalg
  SOURCES
    app.cpp elements.cpp input_array.cpp job.cpp libzip.cpp npy.cpp npz.cpp options.cpp setup.cpp
    shape.cpp slices.cpp stack.cpp validator.cpp
  PUBLIC ebbwork::linalg_kernels ebbwork::sdk)
target_compile_definitions(ebbwork_linalg PRIVATE EBBWORK_LIBZIP="${ZIP_SONAME}")

ebbwork_opencl_part(linalg
  SOURCES opencl/app.cpp
  PUBLIC ebbwork::linalg_kernels_opencl)
