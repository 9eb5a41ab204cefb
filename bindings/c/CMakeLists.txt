# libebbwork.so. It is installed with the SDK, or by itself as the component "library".
add_library(c-library SHARED
  arrays.cpp batch_runs.cpp batches.cpp cpu_planner.cpp devices.cpp errors.cpp lifetime.cpp
  version.cpp
  operators/associativity.cpp operators/operator.cpp operators/parser.cpp operators/primitives.cpp)
target_link_libraries(c-library PRIVATE
  ebbwork::array_kernels_opencl ebbwork::arrays_opencl ebbwork::linalg_kernels_opencl)
target_include_directories(c-library INTERFACE ${PROJECT_SOURCE_DIR})
target_link_options(c-library PRIVATE
  LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--wrap=__cxa_atexit,-z,nodelete) # See lifetime.cpp.
set_target_properties(c-library PROPERTIES OUTPUT_NAME ebbwork SOVERSION 1)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS EBBWORK_VERSION="${PROJECT_VERSION}")

# The file finds the prefix from its own place, so that an installation can be moved.
file(RELATIVE_PATH way_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
configure_file(ebbwork.pc.in ebbwork.pc @ONLY)
install(TARGETS c-library COMPONENT library)
install(FILES ebbwork.h TYPE INCLUDE COMPONENT library)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/ebbwork.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
