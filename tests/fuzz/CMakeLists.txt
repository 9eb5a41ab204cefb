ebbwork_library(fuzz
  SOURCES boinc_files.cpp targets.cpp
  PUBLIC ebbwork::test_support
  PRIVATE
    ebbwork::cli ebbwork::governor ebbwork::linalg ebbwork::multibeam ebbwork::period_search
    ebbwork::stub ${ZIP_LIBRARY})
target_compile_options(ebbwork_fuzz PRIVATE -O0)

# In other builds it is named only for the linter.
add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp)
target_link_libraries(fuzzer PRIVATE ebbwork::fuzz)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
