ebbwork_library(gpu
  SOURCES process.cpp gpu_list.cpp
  PUBLIC ebbwork::protocol  ebbwork::sdk)

ebbwork_opencl_part(gpu
  SOURCES opencl/engine.cpp opencl/server.cpp
  PUBLIC ebbwork::planner_opencl)

add_executable(boinc-ebbwork-gpu opencl/main.cpp)
target_link_libraries(boinc-ebbwork-gpu
  PRIVATE ebbwork::gpu_opencl ebbwork::linalg_opencl ebbwork::multibeam_opencl)
