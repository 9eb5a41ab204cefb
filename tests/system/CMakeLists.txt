# system_test(NAME [GROUP group] [SLOW_CASES group] [BUSY] [ALONE] [HEAVY] [FILE path])
#
# Runs test_NAME.py, or FILE, with pytest. ../CMakeLists.txt explains groups, BUSY and HEAVY.
#   GROUP       The whole file belongs to that slow group.
#   SLOW_CASES  Its cases with the mark "slow" belong to that group, and the others are fast.
#   ALONE       It measures the machine's load or a share of a CPU, so nothing runs beside it.
function(system_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "BUSY;ALONE;HEAVY" "GROUP;SLOW_CASES;FILE" "")
  if(NOT arg_FILE)
    set(arg_FILE test_${name}.py)
  endif()
  list(REMOVE_ITEM unlisted ${arg_FILE})
  set(unlisted ${unlisted} PARENT_SCOPE)
  if(arg_SLOW_CASES)
    _pytest(${name} "" -m "not slow")
    _pytest(${name}.slow ${arg_SLOW_CASES} -m slow)
  else()
    _pytest(${name} "${arg_GROUP}")
  endif()
endfunction()

# One test of the calling system_test().
function(_pytest name group)
  add_test(NAME system.${name} COMMAND ${PYTEST} ${CMAKE_CURRENT_SOURCE_DIR}/${arg_FILE} ${ARGN})
  set(environment
    EBBWORK_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} EBBWORK_SHARED=${EBBWORK_SHARED}
    "EBBWORK_PREFIX=${sdk_prefix}" EBBWORK_PROGRAMS=${sdk_folder}/cd7bd18
    ${pocl_cache} PYTHONDONTWRITEBYTECODE=1)
  set(label "")
  if(group)
    set(label slow-${group})
    list(APPEND environment PYTEST_TIMEOUT=3600)
  elseif(arg_HEAVY)
    set(label heavy)
  endif()
  # pytest has a time limit for each case, and unlike ctest it ends the processes of one that fails.
  set_tests_properties(system.${name} PROPERTIES
    ENVIRONMENT "${environment}" LABELS "${label}" RUN_SERIAL ${arg_ALONE}
    SKIP_RETURN_CODE 77 TIMEOUT 86400)
  if(arg_BUSY)
    set_tests_properties(system.${name} PROPERTIES ${busy})
  endif()
endfunction()

file(GLOB unlisted CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} test_*.py)

# ctest starts them in this order, so the longest come first.
system_test(faults)
system_test(sdk HEAVY)
system_test(rules HEAVY)
system_test(chaos SLOW_CASES dispatcher HEAVY)
system_test(client HEAVY)
system_test(linalg_tasks HEAVY)
system_test(pool HEAVY)
system_test(run HEAVY)
system_test(planning SLOW_CASES dispatcher HEAVY)
system_test(stub)
system_test(disk HEAVY)
system_test(cases SLOW_CASES units HEAVY)
system_test(bad_input)
system_test(odd_input HEAVY)
system_test(report)
system_test(status)
system_test(doctor)
system_test(linalg HEAVY)
system_test(stored_formats HEAVY)
system_test(install)
system_test(attach)
system_test(suite HEAVY)
system_test(shares SLOW_CASES gpu ALONE HEAVY)

system_test(archive SLOW_CASES packages BUSY HEAVY)
system_test(bench BUSY HEAVY)
system_test(compare BUSY)
system_test(gpu BUSY HEAVY)
system_test(gpu_faults SLOW_CASES gpu BUSY HEAVY)
system_test(linalg_gpu SLOW_CASES gpu BUSY HEAVY)
system_test(oclgrind SLOW_CASES opencl BUSY)
system_test(refusals BUSY HEAVY)
system_test(release FILE ../release/cd7bd18 BUSY HEAVY)
system_test(rule_tools BUSY)
system_test(sdk_gpu SLOW_CASES gpu BUSY HEAVY)

system_test(aarch64 GROUP arm BUSY)
system_test(rules_under_client GROUP client)
system_test(client_control GROUP client)
system_test(client_sandbox GROUP client)
system_test(client_load GROUP client ALONE)
system_test(gpu_cases GROUP gpu BUSY)
system_test(gpu_client GROUP gpu BUSY)
system_test(kills GROUP dispatcher)
system_test(memory GROUP dispatcher)
system_test(scale GROUP dispatcher)
system_test(time GROUP dispatcher)
system_test(units GROUP units)

if(unlisted)
  message(FATAL_ERROR "tests/system/CMakeLists.txt has no line for ${unlisted}")
endif()
