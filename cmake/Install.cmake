# The SDK, for find_package(ebbwork).
include(CMakePackageConfigHelpers)

set(installed_libraries
  array_kernels array_kernels_opencl arrays arrays_opencl base cli device device_opencl dispatcher
  gpu gpu_opencl history ipc kernels kernels_opencl linalg_kernels linalg_kernels_opencl planner
  planner_opencl platform protocol rules sdk ${app_libraries})
list(TRANSFORM installed_libraries PREPEND ebbwork_)
install(TARGETS ${installed_libraries} ebbwork-stub EXPORT targets
  ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/ebbwork
  RUNTIME DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/ebbwork COMPONENT product
  INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/ebbwork)
install(EXPORT targets NAMESPACE ebbwork:: FILE Targets.cmake DESTINATION ${package})
write_basic_package_version_file(ebbwork-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/ebbwork-config.cmake cmake/Apps.cmake cmake/Libraries.cmake
              ${PROJECT_BINARY_DIR}/ebbwork-config-version.cmake
  DESTINATION ${package})
