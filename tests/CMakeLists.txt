# Labels: "slow" tests run only under `scripts/test --full`. "heavy" tests do more analysis than
# is bearable under the sanitizers, which make the kernels twenty times slower.
find_package(GTest REQUIRED)
find_program(PYTEST pytest-3 REQUIRED)
include(GoogleTest)

set(EBBWORK_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "The folder of real work units")

add_subdirectory(support)
add_subdirectory(fuzz)
add_subdirectory(simulation)
add_subdirectory(bench/arrays EXCLUDE_FROM_ALL)
add_subdirectory(bench/kernel_shares EXCLUDE_FROM_ALL)
add_subdirectory(bench/linalg EXCLUDE_FROM_ALL)

# The tests spend their time in the libraries, so their own code is compiled for build speed.
add_executable(unit-tests
  base/files_test.cpp base/serial_test.cpp base/text_test.cpp
  device/topology_test.cpp
  dispatcher/agenda_test.cpp dispatcher/allotment_test.cpp dispatcher/big_host_test.cpp
  dispatcher/crew_test.cpp dispatcher/ledger_test.cpp dispatcher/scheduler_test.cpp
  dispatcher/slicer_test.cpp dispatcher/starvation_test.cpp dispatcher/task_test.cpp
  dispatcher/tutor_test.cpp
  fuzz/replay_test.cpp
  gpu/roster_test.cpp
  kernels/conformance_test.cpp kernels/exact_test.cpp kernels/sieve_test.cpp
  multibeam/doubt_test.cpp multibeam/marginal_test.cpp multibeam/pair_table_test.cpp
  multibeam/repeatability_test.cpp multibeam/result_test.cpp multibeam/search_test.cpp
  multibeam/work_unit_test.cpp
  planner/measurer_test.cpp planner/planner_test.cpp planner/race_test.cpp
  planner/standings_test.cpp planner/wisdom_test.cpp
  protocol/connection_test.cpp
  rules/language_test.cpp rules/mistakes_test.cpp rules/processes_test.cpp rules/property_test.cpp
  rules/rulebook_test.cpp rules/sensors_test.cpp
  sdk/stored_formats_test.cpp sdk/test_kit_test.cpp
  stub/reprieve_test.cpp)
target_compile_options(unit-tests PRIVATE -O0)
target_link_libraries(unit-tests PRIVATE
  ebbwork::fuzz ebbwork::simulation ebbwork::multibeam ebbwork::stub GTest::gtest_main hwloc::hwloc)
target_compile_definitions(unit-tests PRIVATE EBBWORK_MOCK_NVML="$<TARGET_FILE:mock-nvml>")
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(unit-tests doubling-dispatcher mock-nvml slice-host)

set(discovery DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
gtest_discover_tests(unit-tests ${discovery} TEST_FILTER "-Slow*:Quick/AnyKernels*:Quick/Marginal*"
  PROPERTIES TIMEOUT 600)
gtest_discover_tests(unit-tests ${discovery} TEST_FILTER "Quick/AnyKernels*:Quick/Marginal*"
  PROPERTIES TIMEOUT 600 LABELS heavy)
gtest_discover_tests(unit-tests ${discovery} TEST_FILTER "Slow*"
  PROPERTIES TIMEOUT 3600 LABELS slow)

# These need an OpenCL device. Drivers are not built for the sanitizers, so none of them runs there.
add_executable(opencl-tests gpu/conformance_test.cpp gpu/queue_test.cpp)
target_compile_options(opencl-tests PRIVATE -O0)
target_link_libraries(opencl-tests PRIVATE
  ebbwork::array_kernels_opencl ebbwork::kernels_opencl ebbwork::test_support GTest::gtest_main)
set_target_properties(opencl-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set(pocl_cache POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl-cache)
gtest_discover_tests(opencl-tests ${discovery} TEST_PREFIX opencl. TEST_FILTER "Queue*"
  PROPERTIES TIMEOUT 600 LABELS heavy ENVIRONMENT ${pocl_cache})
gtest_discover_tests(opencl-tests ${discovery} TEST_PREFIX opencl. TEST_FILTER "-Queue*"
  PROPERTIES TIMEOUT 3600 LABELS slow ENVIRONMENT ${pocl_cache})

add_subdirectory(arrays)
add_subdirectory(linalg)

# The SDK's tests build these outside the tree. They are named here for the linter.
add_library(sdk-users OBJECT EXCLUDE_FROM_ALL
  ../examples/gaps/app.cpp ../examples/gaps/opencl.cpp ../examples/gaps/sieve.cpp
  sdk/project/medians.cpp sdk/project/plain.cpp)
target_link_libraries(sdk-users PRIVATE ebbwork::arrays ebbwork::planner_opencl ebbwork::sdk)
_ebbwork_embed(sdk-users ../examples/gaps/sieve.cl)

# system_test(NAME [LABELS label]) runs system/test_NAME.py. These tests run alone, since workers at
# idle priority would get no core beside another test.
function(system_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LABELS" "")
  set(environment EBBWORK_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} EBBWORK_SHARED=${EBBWORK_SHARED}
                  ${pocl_cache} PYTHONDONTWRITEBYTECODE=1)
  add_test(NAME system.${name}
    COMMAND ${PYTEST} ${CMAKE_CURRENT_SOURCE_DIR}/system/test_${name}.py)
  set_tests_properties(system.${name} PROPERTIES
    ENVIRONMENT "${environment}"
    LABELS "${arg_LABELS}"
    RUN_SERIAL ON
    SKIP_RETURN_CODE 77
    TIMEOUT 7200)
endfunction()

system_test(archive LABELS slow)
system_test(attach)
system_test(bad_input)
system_test(bench LABELS heavy)
system_test(cases LABELS heavy)
system_test(chaos LABELS heavy)
system_test(chaos_long LABELS slow)
system_test(client LABELS heavy)
system_test(client_control LABELS slow)
system_test(client_sandbox LABELS slow)
system_test(compare)
system_test(disk LABELS heavy)
system_test(doctor)
system_test(faults LABELS slow)  # scripts/test also runs it under each sanitizer
system_test(gpu LABELS heavy)
system_test(gpu_cases LABELS slow)
system_test(gpu_client LABELS slow)
system_test(gpu_faults LABELS slow)
system_test(install)
system_test(kills LABELS slow)
system_test(linalg LABELS heavy)
system_test(linalg_gpu LABELS slow)
system_test(linalg_tasks LABELS heavy)
system_test(memory LABELS slow)
system_test(oclgrind LABELS slow)
system_test(odd_input LABELS heavy)
system_test(planning LABELS heavy)
system_test(pool LABELS heavy)
system_test(refusals LABELS slow)
system_test(report)
system_test(rule_tools)
system_test(rules LABELS heavy)
system_test(rules_under_client LABELS slow)
system_test(run LABELS heavy)
system_test(scale LABELS slow)
system_test(sdk LABELS heavy)
system_test(sdk_gpu LABELS slow)
system_test(status)
system_test(stored_formats LABELS heavy)
system_test(stub)
system_test(time LABELS slow)
system_test(units LABELS slow)
system_test(aarch64 LABELS slow)
