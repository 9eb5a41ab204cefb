# ebbwork_add_app(NAME SOURCES file... [OPENCL file...] [WITH app...])
#
# Makes the executables that a BOINC project ships, in bin/NAME/. See docs/sdk.md.
#
#   SOURCES  define NAME::app(). They become the library NAME.
#   OPENCL   define NAME::opencl_app(), and may be .cl files. They become the library NAME_opencl.
#   WITH     other apps for the same dispatcher: earlier NAMEs, ebbwork::multibeam, ebbwork::linalg,
#            ebbwork::period_search.
function(ebbwork_add_app name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPENCL;WITH")
  if(NOT name MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
    message(FATAL_ERROR "ebbwork_add_app: \"${name}\" must be the name of the app's C++ namespace")
  elseif(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "ebbwork_add_app: SOURCES and the files of ${name} must follow its name")
  endif()

  add_library(${name} STATIC ${arg_SOURCES})
  target_link_libraries(${name} PUBLIC ebbwork::sdk ebbwork::arrays)
  if(arg_OPENCL)
    add_library(${name}_opencl STATIC ${arg_OPENCL})
    target_link_libraries(${name}_opencl PUBLIC ${name} ebbwork::planner_opencl)
    list(FILTER arg_OPENCL INCLUDE REGEX "[.]cl$")
    _ebbwork_embed(${name}_opencl ${arg_OPENCL})
  endif()

  foreach(variable declarations apps gpu_apps gpu_libraries)
    set(${variable} "")
  endforeach()
  foreach(app IN ITEMS ${name} ${arg_WITH})
    if(NOT TARGET ${app})
      message(FATAL_ERROR "ebbwork_add_app: there is no app ${app} yet to go with ${name}")
    endif()
    string(APPEND declarations "namespace ${app} { const ::ebbwork::sdk::App& app(); }\n")
    string(APPEND apps "&${app}::app(), ")
    if(TARGET ${app}_opencl)
      string(APPEND declarations
        "namespace ${app} { const ::ebbwork::sdk::OpenclApp& opencl_app(); }\n")
      string(APPEND gpu_apps "{&${app}::app(), &${app}::opencl_app()}, ")
      list(APPEND gpu_libraries ${app}_opencl)
    else()
      string(APPEND gpu_apps "{&${app}::app(), nullptr}, ")
    endif()
  endforeach()

  set(folder ${CMAKE_BINARY_DIR}/bin/${name})
  _ebbwork_executable(ebbwork "return ebbwork::cli::execute({${apps}}, argc, argv)" ebbwork::cli)
  _ebbwork_executable(boinc-ebbwork "ebbwork::dispatcher::serve({${apps}}, argc, argv)"
    ebbwork::dispatcher)
  _ebbwork_executable(boinc-ebbwork-gpu "ebbwork::arrays::serve_gpu({${gpu_apps}}, argc, argv)"
    ${gpu_libraries} ebbwork::arrays_opencl)
  add_custom_target(${name}-executables ALL
    COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:ebbwork::ebbwork-stub> ${folder}
    VERBATIM)
  add_dependencies(${name}-executables
    ${name}-ebbwork ${name}-boinc-ebbwork ${name}-boinc-ebbwork-gpu)
endfunction()

# One executable of the calling ebbwork_add_app().
function(_ebbwork_executable program statement)
  set(target ${name}-${program})
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp @ONLY CONTENT [[
#include <ebbwork/sdk/mains.h>
@declarations@
int main(int argc, char** argv) { @statement@; }
]])
  add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE ${name} ${arg_WITH} ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  # The generator expression keeps a folder for each configuration from being added.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${program} RUNTIME_OUTPUT_DIRECTORY $<1:${folder}>)
endfunction()

# The text of each kernel file, such as fft.cl, becomes ebbwork::cl::kFft in "ebbwork/cl/fft.h".
function(_ebbwork_embed target)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/embedded/${target})
  target_include_directories(${target} PRIVATE ${root})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
  foreach(file IN LISTS ARGN)
    cmake_path(GET file STEM stem)
    string(MAKE_C_IDENTIFIER ${stem} identifier)
    string(SUBSTRING ${identifier} 0 1 initial)
    string(SUBSTRING ${identifier} 1 -1 rest)
    string(TOUPPER ${initial} initial)
    file(READ ${file} bom LIMIT 3 HEX)
    if(bom STREQUAL "efbbbf")
      file(READ ${file} text OFFSET 3)
    else()
      file(READ ${file} text)
    endif()
    # Not inline, since two apps may each have a file of one name.
    file(CONFIGURE OUTPUT ${root}/ebbwork/cl/${stem}.h @ONLY CONTENT [[
#pragma once
#include <string_view>
namespace ebbwork::cl {
constexpr std::string_view k@initial@@rest@ = R"cl(#line 1 "@file@"
@text@)cl";
}
]])
  endforeach()
endfunction()
