# The SDK, for find_package(ebbwork).
include(CMakePackageConfigHelpers)

# docs/sdk.md lists the headers that authors include. The others are those that these include.
set(headers
  arrays/arrays.h arrays/batch.h arrays/batch_operations.h arrays/generator.h arrays/gpu.h
  arrays/operations.h arrays/operator.h arrays/storage.h arrays/stream.h
  base/bytes.h base/clock.h base/error.h base/fd.h base/files.h base/give_way.h base/memory.h
  base/serial.h base/text.h
  device/cpu.h device/gpu.h device/opencl/api.h device/opencl/context.h device/opencl/discovery.h
  device/opencl/cache_folder.h device/opencl/mirror.h device/opencl/queue.h device/simd.h
  kernels/common/element.h kernels/common/simd_targets.h kernels/linalg/linalg.h
  kernels/linalg/terms.h
  planner/brief.h planner/exam.h planner/family.h planner/meter.h planner/planner.h planner/plans.h
  planner/subject.h planner/variant.h planner/wisdom.h planner/opencl/planner.h
  planner/opencl/variant.h
  sdk/app.h sdk/input.h sdk/job.h sdk/mains.h sdk/opencl.h sdk/presentation.h sdk/slice.h
  sdk/test_kit.h)
foreach(header IN LISTS headers)
  cmake_path(GET header PARENT_PATH folder)
  string(REGEX MATCH "^[a-z]+" module ${header})
  install(FILES ${PROJECT_BINARY_DIR}/include/${module}/ebbwork/${header}
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ebbwork/${folder})
endforeach()

set(installed_libraries
  array_kernels array_kernels_opencl arrays arrays_opencl base cli device device_opencl dispatcher
  gpu gpu_opencl kernels kernels_opencl linalg linalg_kernels linalg_kernels_opencl linalg_opencl
  log multibeam multibeam_opencl period_search planner planner_opencl protocol rules sdk)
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
