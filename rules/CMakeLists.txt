# Each NAME here is a file sensors/NAME.cpp, which defines the function NAME_sensors().
set(sensor_files
  cpu_count
  clock
  idle_time
  battery
  cpu_hardware
  load
  gpu
)
list(TRANSFORM sensor_files REPLACE ".+" "sensors/\\0.cpp" OUTPUT_VARIABLE sensor_sources)
list(TRANSFORM sensor_files APPEND "_sensors()" OUTPUT_VARIABLE sensor_calls)
list(JOIN sensor_calls ", " sensor_calls)
file(CONFIGURE OUTPUT sensor_files.inc @ONLY CONTENT [[
extern SensorList @sensor_calls@;  // NOLINT(*-redundant-declaration): sources are joined
namespace {
std::vector<SensorList> sensors_by_file() { return {@sensor_calls@}; }
}
]])

ebbwork_library(rules
  SOURCES
    governor_note.cpp heavy_programs.cpp limits.cpp profiles.cpp rule_thread.cpp rulebook.cpp
    stored.cpp
    language/actions.cpp language/calls.cpp language/compiler.cpp language/diagnostic.cpp
    language/apps.cpp language/during.cpp
    language/parser.cpp language/expressions.cpp language/interpreter.cpp
    language/lexer.cpp language/steadiness.cpp language/values.cpp
    sensors/assumptions.cpp sensors/hwmon.cpp sensors/machine.cpp sensors/process.cpp
    sensors/process_table.cpp sensors/program_names.cpp sensors/sensor_thread.cpp
    sensors/gpu_use.cpp sensors/sensors.cpp ${sensor_sources}
  PUBLIC ebbwork::protocol)

# The profiles are built in, since a project ships nothing but the executables.
set(texts "")
foreach(profile default full-speed gaming laptop office-hours quiet)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS profiles/${profile}.rules)
  file(READ profiles/${profile}.rules text)
  string(APPEND texts "{\"${profile}\", R\"rules(${text})rules\"},\n")
endforeach()
file(CONFIGURE OUTPUT profile_texts.inc CONTENT "@texts@" @ONLY)
target_include_directories(ebbwork_rules PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
