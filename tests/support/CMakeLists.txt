add_executable(slice-host slice_host.cpp)
target_link_libraries(slice-host PRIVATE ebbwork::protocol ebbwork::multibeam)
add_executable(doubling-dispatcher doubling_dispatcher.cpp)
target_link_libraries(doubling-dispatcher PRIVATE ebbwork::test_support)
set_target_properties(slice-host doubling-dispatcher
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)

add_executable(plain-app plain_app.cpp)
target_compile_definitions(plain-app PRIVATE CL_TARGET_OPENCL_VERSION=120)
target_link_libraries(plain-app PRIVATE boinc::api OpenCL::OpenCL)
set_target_properties(plain-app PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/..)

# It has the real library's name, so that once a test has loaded it, the sensors find it.
add_library(mock-nvml SHARED mock_nvml.cpp)
set_target_properties(mock-nvml PROPERTIES OUTPUT_NAME nvidia-ml SOVERSION 1)

add_library(opencl-layer MODULE opencl_layer.cpp)
target_compile_definitions(opencl-layer PRIVATE CL_TARGET_OPENCL_VERSION=300)
target_include_directories(opencl-layer PRIVATE ${OpenCL_INCLUDE_DIRS})

ebbwork_library(test_support
  SOURCES
    local_job.cpp collatz_app.cpp counting_app.cpp doubling.cpp doubling_app.cpp
    listening_child.cpp made_up.cpp scratch.cpp
  PUBLIC ebbwork::dispatcher GTest::gtest)
target_compile_definitions(ebbwork_test_support PRIVATE
  EBBWORK_SHARED="${EBBWORK_SHARED}" EBBWORK_TESTS="${PROJECT_SOURCE_DIR}/tests")

# A stub and a dispatcher without kernels, which are quick to build under a sanitizer.
add_executable(wayward wayward_dispatcher.cpp)
target_link_libraries(wayward PRIVATE ebbwork::dispatcher)
add_executable(wayward-stub ${PROJECT_SOURCE_DIR}/stub/main.cpp)
target_link_libraries(wayward-stub PRIVATE ebbwork::stub)
add_dependencies(wayward wayward-stub)
set_target_properties(wayward PROPERTIES OUTPUT_NAME boinc-ebbwork)
set_target_properties(wayward-stub PROPERTIES OUTPUT_NAME ebbwork-stub)
set_target_properties(wayward wayward-stub
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/../wayward)
