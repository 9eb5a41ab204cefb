add_executable(linalg-tests checks_test.cpp variants_test.cpp zoo.cpp)
target_compile_options(linalg-tests PRIVATE -Og)
target_link_libraries(linalg-tests PRIVATE ebbwork::linalg_kernels_opencl GTest::gtest_main)
set_target_properties(linalg-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

discover_tests(linalg-tests "-Slow*")
discover_tests(linalg-tests "SlowOpencl*" LABEL slow-opencl)
discover_tests(linalg-tests "Slow*-SlowOpencl*" LABEL slow-kernels)
