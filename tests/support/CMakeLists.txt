add_executable(slice-host slice_host.cpp)
target_link_libraries(slice-host PRIVATE ebbwork::protocol ebbwork::multibeam)
set_target_properties(slice-host PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)

ebbwork_module(test_support
  SOURCES local_job.cpp counting_app.cpp scratch.cpp
  PUBLIC ebbwork::dispatcher GTest::gtest)
target_compile_definitions(ebbwork_test_support PRIVATE EBBWORK_SHARED="${EBBWORK_SHARED}")
