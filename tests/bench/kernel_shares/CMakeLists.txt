ebbwork_module(bench SOURCES highway.cpp PUBLIC ebbwork::kernels PRIVATE hwy::hwy)

add_executable(kernel-shares main.cpp)
target_link_libraries(kernel-shares PRIVATE ebbwork::bench ebbwork::multibeam)
set_target_properties(kernel-shares PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
