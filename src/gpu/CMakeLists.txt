ebbwork_library(gpu
  SOURCES process.cpp gpu_list.cpp
  PUBLIC ebbwork::protocol  ebbwork::sdk)

ebbwork_opencl_part(gpu
  SOURCES opencl/engine.cpp opencl/server.cpp
  PUBLIC ebbwork::planner_opencl)
