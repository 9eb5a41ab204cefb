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

# ebbwork_opencl_part(NAME SOURCES file... [KERNELS file.cl...] [PUBLIC target...] [PRIVATE ...])
#
# The OpenCL code of the module NAME, as the library ebbwork::NAME_opencl. The text of each kernel
# file, such as fft.cl, is ebbwork::cl::kFft in the header "ebbwork/cl/fft.h".
function(ebbwork_opencl_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;PUBLIC;PRIVATE")
  set(target ebbwork_${name}_opencl)
  add_library(${target} STATIC ${arg_SOURCES})
  add_library(ebbwork::${name}_opencl ALIAS ${target})
  target_link_libraries(${target} PUBLIC ebbwork::${name} ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})

  set(root ${CMAKE_CURRENT_BINARY_DIR}/embedded)
  target_include_directories(${target} PRIVATE ${root})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${arg_KERNELS})
  foreach(file IN LISTS arg_KERNELS)
    cmake_path(GET file STEM stem)
    string(SUBSTRING ${stem} 0 1 initial)
    string(SUBSTRING ${stem} 1 -1 rest)
    string(TOUPPER ${initial} initial)
    file(READ ${file} text)
    file(CONFIGURE OUTPUT ${root}/ebbwork/cl/${stem}.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace ebbwork::cl {
inline constexpr std::string_view k@initial@@rest@ = R"cl(#line 1 "@file@"
@text@)cl";
}
]])
  endforeach()
endfunction()
