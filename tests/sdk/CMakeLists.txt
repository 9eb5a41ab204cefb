# The target sdk-projects installs the SDK, and builds projects that know only that installation.
include(ExternalProject)

# It is installed afresh, so that no removed header lingers, and then moved, as a download would be.
# Files keep their times, so the projects rebuild only what has changed.
add_custom_target(sdk-installed
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${sdk_prefix} ${sdk_folder}/first
  COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${sdk_folder}/first > /dev/null
  COMMAND ${CMAKE_COMMAND} -E rename ${sdk_folder}/first ${sdk_prefix}
  VERBATIM)
add_dependencies(sdk-installed ebbwork c-library ${installed_libraries})
add_custom_target(sdk-projects)

function(sdk_project name source)
  ExternalProject_Add(sdk-${name}
    SOURCE_DIR ${source}
    BINARY_DIR ${sdk_folder}/${name}
    CMAKE_CACHE_ARGS
      -DCMAKE_PREFIX_PATH:PATH=${sdk_prefix}
      -DCMAKE_CXX_COMPILER:FILEPATH=${CMAKE_CXX_COMPILER}
      "-DCMAKE_CXX_COMPILER_LAUNCHER:STRING=${CMAKE_CXX_COMPILER_LAUNCHER}"
      -DCMAKE_CXX_FLAGS:STRING=-O1
    INSTALL_COMMAND ""
    DEPENDS sdk-installed
    BUILD_ALWAYS ON
    EXCLUDE_FROM_ALL ON)
  add_dependencies(sdk-projects sdk-${name})
endfunction()

set(frozen ${PROJECT_SOURCE_DIR}/tests/release/cd7bd18/programs)
sdk_project(medians ${CMAKE_CURRENT_SOURCE_DIR}/project)
sdk_project(cd7bd18 ${frozen})

# Their sources are named here for the linter.
add_library(sdk-users OBJECT EXCLUDE_FROM_ALL
  ../../examples/gaps/app.cpp ../../examples/gaps/opencl.cpp ../../examples/gaps/sieve.cpp
  project/medians.cpp project/plain.cpp)
target_include_directories(sdk-users PRIVATE ${PROJECT_BINARY_DIR}/sdk-names)
target_link_libraries(sdk-users PRIVATE ebbwork::arrays ebbwork::planner_opencl ebbwork::sdk)
_ebbwork_embed(sdk-users ../../examples/gaps/sieve.cl)

file(GLOB frozen_sources ${frozen}/*/*.cpp)
add_library(frozen-programs OBJECT EXCLUDE_FROM_ALL ${frozen_sources})
target_include_directories(frozen-programs PRIVATE ${frozen}/norms ${PROJECT_BINARY_DIR}/sdk-names)
target_compile_options(frozen-programs PRIVATE -Wno-deprecated-declarations)
target_link_libraries(frozen-programs PRIVATE
  ebbwork::arrays ebbwork::planner_opencl ebbwork::sdk hwy::hwy)
_ebbwork_embed(frozen-programs
  ../release/cd7bd18/programs/gaps/sieve.cl ../release/cd7bd18/programs/norms/squares.cl)
