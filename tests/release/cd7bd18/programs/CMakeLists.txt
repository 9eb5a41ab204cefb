# Programs that know only the installed SDK, as release 0.1 documents it.
cmake_minimum_required(VERSION 3.25)
project(released CXX)

find_package(ebbwork 0.1 REQUIRED)

add_subdirectory(gaps)
# Only its libraries are built, since tally's executables run it.
add_subdirectory(norms EXCLUDE_FROM_ALL)
ebbwork_add_app(tally SOURCES tally/app.cpp WITH gaps norms ebbwork::multibeam ebbwork::linalg)

add_executable(on_cpu plain/on_cpu.cpp)
target_link_libraries(on_cpu PRIVATE ebbwork::arrays)

add_executable(on_gpu plain/on_gpu.cpp)
target_link_libraries(on_gpu PRIVATE ebbwork::arrays_opencl)

add_executable(own_tests plain/own_tests.cpp)
target_link_libraries(own_tests PRIVATE gaps)
