# ebbwork_library(NAME SOURCES file... [PUBLIC target...] [PRIVATE target...])
#
# The static library ebbwork::NAME, by that name in the installed SDK too.
function(ebbwork_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  _ebbwork_static_library(ebbwork::${name} ${arg_SOURCES})
  target_link_libraries(ebbwork_${name} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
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
