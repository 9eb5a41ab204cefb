ebbwork_library(bench SOURCES highway.cpp PUBLIC ebbwork::kernels PRIVATE hwy::hwy)

add_executable(kernel-shares main.cpp)
target_link_libraries(kernel-shares PRIVATE ebbwork::bench ebbwork::multibeam)
add_executable(core-peak core_peak.cpp)
target_link_libraries(core-peak PRIVATE ebbwork::bench)
set_target_properties(kernel-shares core-peak
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
