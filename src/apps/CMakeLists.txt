# The apps that ebbwork ships, each by the name of its folder. The first is the default.
set(apps
  multibeam
  linalg
  period_search)

set(app_libraries "")
foreach(app IN LISTS apps)
  add_subdirectory(${app})
  list(APPEND app_libraries ${app})
  if(TARGET ebbwork::${app}_opencl)
    list(APPEND app_libraries ${app}_opencl)
  endif()
endforeach()
# cmake/Install.cmake adds these to the SDK.
set(app_libraries ${app_libraries} PARENT_SCOPE)

list(TRANSFORM apps PREPEND ebbwork::)
ebbwork_add_executables(FOLDER ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} APPS ${apps})
add_dependencies(ebbwork ebbwork-stub boinc-ebbwork-governor)

# The generated sources include the SDK's headers by the names that they have when installed.
set_property(TARGET ebbwork boinc-ebbwork boinc-ebbwork-gpu
  APPEND PROPERTY INCLUDE_DIRECTORIES ${PROJECT_BINARY_DIR}/sdk-names)
# This keeps them from the linter.
set_property(TARGET ebbwork boinc-ebbwork boinc-ebbwork-gpu PROPERTY EXPORT_COMPILE_COMMANDS OFF)
