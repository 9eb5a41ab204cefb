ebbwork_library(planner
  SOURCES
    brief.cpp exam.cpp measurer.cpp meter.cpp race.cpp resources.cpp scope.cpp standings.cpp
    subject.cpp trial.cpp wisdom.cpp wisdom_file.cpp
  PUBLIC ebbwork::device
  PRIVATE ${json})

ebbwork_opencl_part(planner SOURCES opencl/planner.cpp PUBLIC ebbwork::device_opencl)
