ebbwork_library(rules
  SOURCES
    limits.cpp profiles.cpp heavy_programs.cpp rulebook.cpp stored.cpp
    language/actions.cpp language/calls.cpp language/compiler.cpp language/diagnostic.cpp
    language/parser.cpp language/expressions.cpp language/flow.cpp language/interpreter.cpp
    language/lexer.cpp language/memory.cpp language/program.cpp language/values.cpp
    sensors/assumptions.cpp sensors/gpu.cpp  sensors/hwmon.cpp
    sensors/idle_time.cpp  sensors/load.cpp sensors/logind.cpp
    sensors/machine.cpp sensors/nvml.cpp sensors/battery.cpp sensors/process.cpp
    sensors/process_table.cpp sensors/program_names.cpp sensors/sensor_reader.cpp
    sensors/sensor_thread.cpp sensors/sensors.cpp
  PUBLIC ebbwork::platform)

# The profiles are built in, since a project ships nothing but the executables.
set(texts "")
foreach(profile default full-speed gaming laptop office-hours quiet)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profiles/${profile}.rules)
  file(READ profiles/${profile}.rules text)
  string(APPEND texts "{\"${profile}\", R\"rules(${text})rules\"},\n")
endforeach()
file(CONFIGURE OUTPUT profile_texts.inc CONTENT "@texts@" @ONLY)
target_include_directories(ebbwork_rules PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
