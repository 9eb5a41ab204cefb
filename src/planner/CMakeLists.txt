ebbwork_library(planner
  SOURCES
    problem_ref.cpp check.cpp json_limits.cpp measurer.cpp meter.cpp race.cpp resources.cpp scope.cpp race_history.cpp
    tuning_problem.cpp trial.cpp wisdom.cpp wisdom_file.cpp
  PUBLIC ebbwork::device
  PRIVATE ${json})

ebbwork_opencl_part(planner SOURCES opencl/planner.cpp PUBLIC ebbwork::device_opencl)
