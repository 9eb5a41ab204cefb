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
  foreach(app IN LISTS arg_WITH)
    if(NOT TARGET ${app})
      message(FATAL_ERROR "ebbwork_add_app: there is no app ${app} yet to go with ${name}")
    endif()
  endforeach()

  set(folder ${CMAKE_BINARY_DIR}/bin/${name})
  ebbwork_add_app_library(${name} SOURCES ${arg_SOURCES} OPENCL ${arg_OPENCL})
  ebbwork_add_executables(PREFIX ${name}- FOLDER ${folder} APPS ${name} ${arg_WITH})
  add_custom_target(${name}-executables ALL
    COMMAND ${CMAKE_COMMAND} -E copy_if_different $<TARGET_FILE:ebbwork::ebbwork-stub> ${folder}
    VERBATIM)
  add_dependencies(${name}-executables
    ${name}-ebbwork ${name}-boinc-ebbwork ${name}-boinc-ebbwork-gpu)
endfunction()

# ebbwork_add_app_library(NAME SOURCES file... [OPENCL file...])
#
# Makes an app's libraries, as above, but no executables. NAME may be a nested namespace: for a::b,
# the targets are a_b and a_b_opencl, with the aliases a::b and a::b_opencl.
function(ebbwork_add_app_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;OPENCL")
  _ebbwork_static_library(${name} ${arg_SOURCES})
  string(REPLACE :: _ target ${name})
  target_link_libraries(${target} PUBLIC ebbwork::sdk ebbwork::arrays)
  if(arg_OPENCL)
    _ebbwork_static_library(${name}_opencl ${arg_OPENCL})
    target_link_libraries(${target}_opencl PUBLIC ${name} ebbwork::planner_opencl)
    list(FILTER arg_OPENCL INCLUDE REGEX "[.]cl$")
    _ebbwork_embed(${target}_opencl ${arg_OPENCL})
  endif()
endfunction()

# ebbwork_add_executables([PREFIX text] FOLDER folder APPS app...)
#
# Makes ebbwork, boinc-ebbwork and boinc-ebbwork-gpu for those apps, of which the first is the
# default. Each target is named PREFIX and then the name of its executable.
function(ebbwork_add_executables)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" "PREFIX;FOLDER" "APPS")
  foreach(variable declarations cpu_apps gpu_apps gpu_libraries)
    set(${variable} "")
  endforeach()
  foreach(app IN LISTS arg_APPS)
    string(APPEND declarations "namespace ${app} { const ::ebbwork::sdk::App& app(); }\n")
    string(APPEND cpu_apps "&${app}::app(), ")
    if(TARGET ${app}_opencl)
      string(APPEND declarations
        "namespace ${app} { const ::ebbwork::sdk::OpenclApp& opencl_app(); }\n")
      string(APPEND gpu_apps "{&${app}::app(), &${app}::opencl_app()}, ")
      list(APPEND gpu_libraries ${app}_opencl)
    else()
      string(APPEND gpu_apps "{&${app}::app(), nullptr}, ")
    endif()
  endforeach()

  _ebbwork_executable(ebbwork cli/command_line.h
    "return ebbwork::cli::execute({${cpu_apps}}, argc, argv)" ebbwork::cli)
  _ebbwork_executable(boinc-ebbwork dispatcher/serve.h
    "ebbwork::dispatcher::serve({${cpu_apps}}, argc, argv)" ebbwork::dispatcher)
  _ebbwork_executable(boinc-ebbwork-gpu arrays/opencl/serve.h
    "ebbwork::arrays::serve_gpu({${gpu_apps}}, argc, argv)" ${gpu_libraries} ebbwork::arrays_opencl)
endfunction()

# One executable of the calling ebbwork_add_executables(), whose main() is `statement`.
function(_ebbwork_executable program header statement)
  set(target ${arg_PREFIX}${program})
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp @ONLY CONTENT [[
#include <ebbwork/@header@>
namespace ebbwork::sdk { class OpenclApp; }
@declarations@
int main(int argc, char** argv) { @statement@; }
]])
  add_executable(${target} ${CMAKE_CURRENT_BINARY_DIR}/${target}.cpp)
  target_link_libraries(${target} PRIVATE ${arg_APPS} ${ARGN})
  target_link_options(${target} PRIVATE LINKER:--as-needed)
  # The generator expression keeps a folder for each configuration from being added.
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME ${program} RUNTIME_OUTPUT_DIRECTORY $<1:${arg_FOLDER}>)
endfunction()

# The static library NAME. For a::b, that is the target a_b, which is exported as b.
function(_ebbwork_static_library name)
  string(REPLACE :: _ target ${name})
  add_library(${target} STATIC ${ARGN})
  if(name MATCHES "::([^:]+)$")
    add_library(${name} ALIAS ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${CMAKE_MATCH_1})
  endif()

  # Highway includes each of these once for every target, so they cannot be joined with others.
  list(FILTER ARGN INCLUDE REGEX "highway")
  set_source_files_properties(${ARGN} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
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
