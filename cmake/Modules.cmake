# ebbwork_library(NAME SOURCES file... [PUBLIC target...] [PRIVATE target...])
#
# The static library ebbwork::NAME, by that name in the installed SDK too.
function(ebbwork_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(ebbwork_${name} STATIC ${arg_SOURCES})
  add_library(ebbwork::${name} ALIAS ebbwork_${name})
  set_target_properties(ebbwork_${name} PROPERTIES EXPORT_NAME ${name})
  target_link_libraries(ebbwork_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

  # Highway includes each of these once for every target, so they cannot be joined with others.
  list(FILTER arg_SOURCES INCLUDE REGEX "highway")
  set_source_files_properties(${arg_SOURCES} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

# ebbwork_opencl_part(NAME SOURCES file... [KERNELS file.cl...] [PUBLIC target...] [PRIVATE ...])
#
# The OpenCL code of the library NAME, as ebbwork::NAME_opencl.
function(ebbwork_opencl_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "KERNELS;SOURCES;PUBLIC;PRIVATE")
  ebbwork_library(${name}_opencl
    SOURCES ${arg_SOURCES} PUBLIC ebbwork::${name} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  _ebbwork_embed(ebbwork_${name}_opencl ${arg_KERNELS})
endfunction()
