ebbwork_library(planner
  SOURCES
    check.cpp json_limits.cpp meter.cpp race.cpp race_history.cpp rejection.cpp scope.cpp timer.cpp
    tuner.cpp tuning_main.cpp tuning_problem.cpp tuning_process.cpp wisdom.cpp wisdom_cache.cpp
    wisdom_file.cpp
  PUBLIC ebbwork::device ebbwork::ipc
  PRIVATE ${json})

# Every program that links the planner starts in tuning_main.cpp, which says why.
set_source_files_properties(tuning_main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_options(ebbwork_planner INTERFACE
  "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:LINKER:--wrap=main,--undefined=main>")

ebbwork_opencl_part(planner SOURCES opencl/planner.cpp PUBLIC ebbwork::device_opencl)
