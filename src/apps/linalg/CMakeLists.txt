ebbwork_add_app_library(ebbwork::linalg
  SOURCES
    app.cpp elements.cpp input_array.cpp job.cpp libzip.cpp npy.cpp npz.cpp options.cpp setup.cpp
    shape.cpp slices.cpp stack.cpp validator.cpp
  OPENCL opencl/app.cpp)
target_link_libraries(ebbwork_linalg_opencl PUBLIC ebbwork::linalg_kernels_opencl)
target_compile_definitions(ebbwork_linalg PRIVATE EBBWORK_LIBZIP="${ZIP_SONAME}")
