# A project that knows only the installed SDK.
cmake_minimum_required(VERSION 3.25)
project(medians CXX)

add_subdirectory(../../../examples/gaps gaps)

find_package(ebbwork REQUIRED)
ebbwork_add_app(medians SOURCES medians.cpp WITH gaps ebbwork::multibeam)

add_executable(plain plain.cpp)
target_link_libraries(plain PRIVATE ebbwork::arrays_opencl)
