ebbwork_module(linalg
  SOURCES
    app.cpp elements.cpp input_array.cpp job.cpp npy.cpp npz.cpp options.cpp setup.cpp shape.cpp
    slices.cpp stack.cpp validator.cpp
  PUBLIC ebbwork::linalg_kernels ebbwork::sdk
  PRIVATE ${ZIP_LIBRARY})

ebbwork_opencl_part(linalg
  SOURCES opencl/app.cpp
  PUBLIC ebbwork::linalg_kernels_opencl)
