find_package(Eigen3 QUIET)
if(NOT Eigen3_FOUND)
  return()
endif()

add_executable(linalg-speed eigen.cpp eigen_fixed.cpp lapack.cpp main.cpp)
target_link_libraries(linalg-speed PRIVATE ebbwork::arrays_opencl Eigen3::Eigen ${CMAKE_DL_LIBS})
set_target_properties(linalg-speed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
# Eigen at its best. GCC 12 sees faults in its AVX-512 code that are not there.
set_source_files_properties(eigen.cpp eigen_fixed.cpp PROPERTIES
  COMPILE_OPTIONS "-march=native;-fcx-fortran-rules;-w" SKIP_UNITY_BUILD_INCLUSION ON)
