cmake_minimum_required(VERSION 3.25)
project(ebbwork VERSION 0.1.0 LANGUAGES CXX)

option(EBBWORK_TESTS "Build the tests and benchmarks" ON)
option(EBBWORK_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(EBBWORK_WERROR "Treat compiler warnings as errors" OFF)

include(cmake/CompilerFlags.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Modules.cmake)

add_subdirectory(src/base)
add_subdirectory(src/device)
add_subdirectory(src/planner)
add_subdirectory(kernels)
add_subdirectory(src/sdk)
add_subdirectory(src/apps/multibeam)
