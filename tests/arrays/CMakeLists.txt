add_executable(array-tests
  agreement_test.cpp arrays_test.cpp batch_test.cpp placement_test.cpp solo_planner_test.cpp)
target_compile_options(array-tests PRIVATE -Og)
target_link_libraries(array-tests PRIVATE
  ebbwork::arrays_opencl ebbwork::planner_opencl ebbwork::test_support GTest::gtest_main)
set_target_properties(array-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
add_dependencies(array-tests opencl-layer)

# array_test(NAME FILTER LABEL [VARIABLE=VALUE...]). Each starts without wisdom.
function(array_test name filter label)
  set(state ${CMAKE_CURRENT_BINARY_DIR}/state-${name})
  add_test(NAME arrays.${name} COMMAND sh -c
    "rm -rf '${state}' && exec '$<TARGET_FILE:array-tests>' '--gtest_filter=${filter}'")
  set_tests_properties(arrays.${name} PROPERTIES ${busy}
    ENVIRONMENT "XDG_STATE_HOME=${state};${pocl_cache};${ARGN}"
    FAIL_REGULAR_EXPRESSION "Running 0 tests"
    LABELS "${label}"
    TIMEOUT 3600)
endfunction()

set(pocl OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd)
array_test(cpu "-Slow*:OnDevice.*:Without*" "")
array_test(cpu_16mi "SlowCpu/*" slow-kernels)
array_test(device "OnDevice.*" heavy ${pocl})
array_test(opencl "SlowOpencl*" slow-opencl ${pocl})
array_test(batches "SlowBatches*" slow-opencl ${pocl})
array_test(one_compute_unit "SlowOpencl*" slow-opencl ${pocl} POCL_MAX_PTHREAD_COUNT=1)
array_test(without_doubles "WithoutDoubles.*" heavy ${pocl}
  OPENCL_LAYERS=$<TARGET_FILE:opencl-layer> EBBWORK_TEST_NO_DOUBLES=1)
array_test(without_opencl "WithoutOpencl.*" "" OCL_ICD_VENDORS=${CMAKE_CURRENT_SOURCE_DIR})
