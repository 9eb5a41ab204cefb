ebbwork_module(fuzz
  SOURCES targets.cpp
  PUBLIC ebbwork::test_support
  PRIVATE ebbwork::linalg ebbwork::multibeam ebbwork::period_search ${ZIP_LIBRARY})
target_compile_options(ebbwork_fuzz PRIVATE -O0)

# In other builds it is named only for the linter.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE ebbwork::fuzz)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
