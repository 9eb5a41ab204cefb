add_executable(list-kernels list_kernels.cpp null_opencl.cpp)
add_executable(replay-gpu replay.cpp null_opencl.cpp)
foreach(target list-kernels replay-gpu)
  target_link_libraries(${target} PRIVATE
    ebbwork::multibeam_opencl ebbwork::period_search_opencl ebbwork::arrays_opencl
    ebbwork::gpu_opencl ebbwork::linalg_kernels_opencl ${json})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endforeach()
target_compile_options(list-kernels PRIVATE -O0)
