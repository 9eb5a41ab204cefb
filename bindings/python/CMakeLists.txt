# The target "wheel" makes dist/ebbwork-*.whl, with an extension for Python's stable ABI.
find_package(Python3 3.11 COMPONENTS Interpreter Development.Module)
if(NOT Python3_FOUND)
  return()
endif()

add_library(python-module MODULE EXCLUDE_FROM_ALL native.cpp)
target_link_libraries(python-module PRIVATE c-library Python3::Module)
set_target_properties(python-module PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)

add_custom_target(wheel
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/build_backend.py
          ${PROJECT_BINARY_DIR}/dist $<TARGET_FILE:python-module> $<TARGET_SONAME_FILE:c-library>
  VERBATIM)
add_dependencies(wheel python-module)
