# The target "gem" makes dist/ebbwork-*.gem, which carries the C library.
find_program(GEM gem)
if(NOT GEM)
  return()
endif()

set(stage ${CMAKE_CURRENT_BINARY_DIR}/stage)
set(source ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_target(gem
  COMMAND ${CMAKE_COMMAND} -E rm -rf ${stage}
  COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/dist
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${source} ${stage}
  COMMAND ${CMAKE_COMMAND} -E copy ${PROJECT_SOURCE_DIR}/LICENSE ${stage}
  COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_SONAME_FILE:c-library> ${stage}/lib/ebbwork
  COMMAND ${CMAKE_COMMAND} -E chdir ${stage} ${CMAKE_COMMAND} -E env EBBWORK_VERSION=${PROJECT_VERSION}
          ${GEM} build --silent -o ${PROJECT_BINARY_DIR}/dist/ebbwork-${PROJECT_VERSION}.gem
  VERBATIM)
add_dependencies(gem c-library)
