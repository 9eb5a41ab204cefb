add_executable(linalg-tests variants_test.cpp zoo.cpp)
target_compile_options(linalg-tests PRIVATE -Og)
target_link_libraries(linalg-tests PRIVATE ebbwork::linalg_kernels_opencl GTest::gtest_main)
set_target_properties(linalg-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

gtest_discover_tests(linalg-tests ${discovery} TEST_FILTER "-Slow*" PROPERTIES TIMEOUT 600)
gtest_discover_tests(linalg-tests ${discovery} TEST_FILTER "Slow*"
  PROPERTIES TIMEOUT 3600 LABELS slow ENVIRONMENT ${pocl_cache})
