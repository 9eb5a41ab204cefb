# The SDK's headers. docs/sdk.md lists those that authors include, and the rest are included by them.
#
# Apps know src/sdk/app.h as <ebbwork/sdk/app.h>, and kernels/x.h as <ebbwork/kernels/x.h>.
set(sdk_headers
  kernels/common/element.h kernels/common/simd_targets.h kernels/linalg/linalg.h
  kernels/linalg/terms.h src/arrays/arrays.h src/arrays/batch.h src/arrays/batch_operations.h
  src/arrays/generator.h src/arrays/gpu.h src/arrays/operations.h src/arrays/operator.h
  src/arrays/storage.h src/arrays/stream.h src/base/bytes.h src/base/error.h src/base/hasher.h
  src/base/non_copyable.h src/base/serial.h src/base/text.h src/base/yield.h src/device/cpu.h
  src/device/gpu.h src/device/opencl/api.h src/device/opencl/cache_folder.h
  src/device/opencl/context.h src/device/opencl/discovery.h src/device/opencl/mirror.h
  src/device/opencl/queue.h src/device/simd.h src/planner/check.h src/planner/family.h
  src/planner/family_members.h src/planner/meter.h src/planner/opencl/planner.h
  src/planner/opencl/variant.h src/planner/planner.h src/planner/plans.h
  src/planner/tuning_problem.h src/planner/variant.h src/planner/wisdom.h src/platform/clock.h
  src/platform/fd.h src/platform/files.h src/platform/memory.h src/platform/permissions.h
  src/sdk/app.h src/sdk/input.h src/sdk/job.h src/sdk/opencl.h src/sdk/presentation.h
  src/sdk/slice.h src/sdk/test_kit.h)
# The built-in apps use these too.
list(APPEND sdk_headers src/planner/json_limits.h src/platform/bundled_files.h src/platform/library.h)
# The generated main() of each executable includes one of these.
set(main_headers src/cli/command_line.h dispatcher/serve.h src/arrays/opencl/serve.h)
list(APPEND sdk_headers ${main_headers})

set(staged_headers "")
foreach(header IN LISTS sdk_headers)
  string(REGEX REPLACE "^src/" "" name ${header})
  cmake_path(GET name PARENT_PATH folder)

  # The installed copy includes the others by their installed names.
  set(staged ${PROJECT_BINARY_DIR}/sdk-headers/${name})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/sdk-headers/${folder})
  add_custom_command(OUTPUT ${staged}
    COMMAND sed -E "s,^#include \"(src/)?,#include \"ebbwork/," ${header} > ${staged}
    DEPENDS ${header} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} COMMENT "" VERBATIM)
  install(FILES ${staged} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ebbwork/${folder})
  list(APPEND staged_headers ${staged})

  # This one serves the generated main() functions, and the examples when the linter reads them.
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/sdk-names/ebbwork/${name}
    CONTENT "#include \"${header}\"\n")
endforeach()

# Headers that release 0.1 had under other names, each as OLD:NEW.
foreach(pair IN ITEMS
    base/clock:platform/clock base/fd:platform/fd base/files:platform/files
    base/memory:platform/memory base/give_way:base/yield planner/brief:planner/tuning_problem planner/exam:planner/check
    planner/subject:planner/tuning_problem)
  string(REGEX MATCH "(([a-z]+)/.+):(.+)" pair ${pair})
  set(staged ${PROJECT_BINARY_DIR}/sdk-headers/${CMAKE_MATCH_1}.h)
  file(CONFIGURE OUTPUT ${staged} CONTENT "#include \"ebbwork/${CMAKE_MATCH_3}.h\"\n")
  install(FILES ${staged} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ebbwork/${CMAKE_MATCH_2})
endforeach()

# Release 0.1 declared the functions of all three main_headers in this one.
list(TRANSFORM main_headers REPLACE "^(src/)?(.+)$" "#include \"ebbwork/\\2\"\n")
string(JOIN "" includes ${main_headers})
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/sdk-headers/sdk/mains.h CONTENT "${includes}")
install(FILES ${PROJECT_BINARY_DIR}/sdk-headers/sdk/mains.h
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/ebbwork/sdk)

add_custom_target(sdk-headers ALL DEPENDS ${staged_headers})
add_dependencies(ebbwork sdk-headers)
