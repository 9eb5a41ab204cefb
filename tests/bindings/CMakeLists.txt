# The C interface on the CPU. The system tests run the packages, and through them the devices.
add_executable(c-tests arrays_test.cpp batches_test.cpp)
target_compile_options(c-tests PRIVATE -O0)
target_link_libraries(c-tests PRIVATE c-library GTest::gmock GTest::gtest_main)
set_target_properties(c-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
discover_tests(c-tests "*")
