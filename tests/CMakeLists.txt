# A test with the label "slow-NAME" runs only in `scripts/test --group NAME`. One with the label
# "heavy" is left out under the sanitizers, which make the kernels twenty times slower.
find_package(GTest REQUIRED)
find_program(PYTEST pytest-3 REQUIRED)
include(GoogleTest)

set(EBBWORK_SHARED ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "The folder of real work units")
set(pocl_cache POCL_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/pocl-cache)
set(sdk_folder ${CMAKE_CURRENT_BINARY_DIR}/sdk)
set(sdk_prefix "${sdk_folder}/the sdk")

# Most system tests wait, or leave their work to a dispatcher at idle priority, so scripts/test gives
# ctest four slots for each core. A busy test, which computes at normal priority, would starve such
# a dispatcher. So it takes four slots, and its cost makes ctest run it before all the others.
set(busy PROCESSORS 4 COST 10000)

# discover_tests(TARGET FILTER [LABEL label] [PREFIX prefix]) adds each of its matching cases.
function(discover_tests target filter)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "LABEL;PREFIX" "")
  set(properties ${busy} ENVIRONMENT ${pocl_cache} TIMEOUT 3600)
  if(arg_LABEL)
    list(APPEND properties LABELS ${arg_LABEL})
  endif()
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 120 NO_PRETTY_VALUES
    TEST_FILTER ${filter} TEST_PREFIX "${arg_PREFIX}" PROPERTIES ${properties})
endfunction()

add_subdirectory(support)
add_subdirectory(fuzz)
add_subdirectory(simulation)
add_subdirectory(bench/arrays EXCLUDE_FROM_ALL)
add_subdirectory(bench/kernel_shares EXCLUDE_FROM_ALL)
add_subdirectory(bench/linalg EXCLUDE_FROM_ALL)
add_subdirectory(bench/null_gpu EXCLUDE_FROM_ALL)

# The tests spend their time in the libraries, so their own code is compiled for build speed.
add_executable(unit-tests
  platform/files_test.cpp base/serial_test.cpp base/text_test.cpp
  platform/cpu_quota_test.cpp platform/crash_attribution_test.cpp device/topology_test.cpp
  device/double_rate_test.cpp
  dispatcher/tuning_queue_test.cpp dispatcher/allocation_test.cpp dispatcher/backoff_test.cpp
  dispatcher/big_host_test.cpp dispatcher/spot_check_schedule_test.cpp dispatcher/worker_pool_test.cpp
  platform/folder_watch_test.cpp dispatcher/gpu_monitor_test.cpp dispatcher/job_writer_test.cpp
  dispatcher/input_watch_test.cpp
  dispatcher/peer_refusals_test.cpp dispatcher/peer_test.cpp dispatcher/scheduler_test.cpp
  dispatcher/slicer_test.cpp dispatcher/starvation_test.cpp dispatcher/task_test.cpp
  dispatcher/online_tuner_test.cpp
  fuzz/replay_test.cpp
  governor/duty_cycle_test.cpp governor/lease_test.cpp governor/policy_test.cpp
  governor/task_processes_test.cpp
  gpu/gpu_list_test.cpp history/hour_test.cpp history/store_test.cpp
  kernels/coarse_test.cpp kernels/conformance_test.cpp kernels/exact_test.cpp kernels/sieve_test.cpp
  multibeam/unverified_test.cpp multibeam/marginal_test.cpp multibeam/pair_table_test.cpp
  multibeam/repeatability_test.cpp multibeam/result_test.cpp multibeam/search_test.cpp
  multibeam/sweeps_test.cpp multibeam/work_unit_test.cpp
  planner/tuner_test.cpp planner/planner_test.cpp planner/race_test.cpp
  planner/race_history_test.cpp planner/wisdom_test.cpp
  ipc/channel_test.cpp ipc/worker_process_test.cpp
  rules/language_test.cpp rules/mistakes_test.cpp rules/processes_test.cpp rules/property_test.cpp
  rules/rulebook_test.cpp rules/sensors_test.cpp
  sdk/stored_formats_test.cpp sdk/test_kit_test.cpp
  stub/link_test.cpp stub/loop_faults_test.cpp stub/loop_limits_test.cpp
  stub/loop_supervisor_test.cpp stub/loop_test.cpp stub/time_limit_guard_test.cpp)
target_compile_options(unit-tests PRIVATE -O0)
target_link_libraries(unit-tests PRIVATE
  ebbwork::fuzz ebbwork::simulation ebbwork::governor ebbwork::multibeam ebbwork::stub
  GTest::gtest_main hwloc::hwloc)
target_compile_definitions(unit-tests PRIVATE EBBWORK_MOCK_NVML="$<TARGET_FILE:mock-nvml>")
set_target_properties(unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(unit-tests mock-nvml slice-host)

set(heavy_tests "Quick/AnyKernels*:Quick/Marginal*")
discover_tests(unit-tests "-Slow*:${heavy_tests}")
discover_tests(unit-tests ${heavy_tests} LABEL heavy)
discover_tests(unit-tests "SlowBigHost*:SlowHistory*" LABEL slow-dispatcher)
discover_tests(unit-tests "Slow*-SlowBigHost*:SlowHistory*" LABEL slow-kernels)

# These need an OpenCL device. Drivers are not built for the sanitizers, so none of them runs there.
add_executable(opencl-tests
  gpu/coarse_test.cpp gpu/conformance_test.cpp gpu/queue_test.cpp planner/opencl_test.cpp)
target_compile_options(opencl-tests PRIVATE -O0)
target_link_libraries(opencl-tests PRIVATE
  ebbwork::array_kernels_opencl ebbwork::multibeam_opencl ebbwork::test_support GTest::gtest_main)
set_target_properties(opencl-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
discover_tests(opencl-tests "Queue*" PREFIX opencl. LABEL heavy)
discover_tests(opencl-tests "-Queue*" PREFIX opencl. LABEL slow-opencl)

add_subdirectory(arrays)
add_subdirectory(bindings)
add_subdirectory(linalg)
add_subdirectory(period_search)
add_subdirectory(sdk)
add_subdirectory(system)
