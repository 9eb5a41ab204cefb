add_executable(period-search-tests
  cases_test.cpp fit_test.cpp job_test.cpp opencl_test.cpp spot_check_test.cpp unit_test.cpp)
target_compile_options(period-search-tests PRIVATE -O0)
target_link_libraries(period-search-tests PRIVATE
  ebbwork::period_search_opencl ebbwork::test_support GTest::gtest_main)
set_target_properties(period-search-tests PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

discover_tests(period-search-tests "-Heavy*:Slow*")
discover_tests(period-search-tests "Heavy*" LABEL heavy)
discover_tests(period-search-tests "SlowAsteroids*" LABEL slow-asteroids)
discover_tests(period-search-tests "SlowOpencl*" PREFIX fit. LABEL slow-opencl)
