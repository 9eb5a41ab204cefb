# ebbwork_module(NAME [SOURCES file...] [PUBLIC target...] [PRIVATE target...])
#
# Makes the current folder the library ebbwork::NAME, with headers "ebbwork/NAME/...". Each module
# has an include root of its own, so code can include only the modules that it links.
function(ebbwork_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  set(root ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${root}/ebbwork)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${root}/ebbwork/${name} SYMBOLIC)

  if(arg_SOURCES)
    add_library(ebbwork_${name} STATIC ${arg_SOURCES})
    target_include_directories(ebbwork_${name} PUBLIC ${root})
    target_link_libraries(ebbwork_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  else()
    add_library(ebbwork_${name} INTERFACE)
    target_include_directories(ebbwork_${name} INTERFACE ${root})
    target_link_libraries(ebbwork_${name} INTERFACE ${arg_PUBLIC})
  endif()
  add_library(ebbwork::${name} ALIAS ebbwork_${name})
endfunction()
