ebbwork_library(dispatcher
  SOURCES
    allocation.cpp  checkpoint.cpp work_item.cpp worker_pool.cpp governor.cpp input_watch.cpp
    job_writer.cpp   peer.cpp placement.cpp limit_states.cpp scheduler.cpp
    server.cpp slicer.cpp starvation.cpp task.cpp
    gpu/gpu_manager.cpp gpu/monitor.cpp gpu/gpu_executor.cpp
    planning/tuning_queue.cpp planning/checks.cpp  
    planning/online_tuner.cpp
  PUBLIC ebbwork::gpu ebbwork::protocol ebbwork::rules ebbwork::sdk
  PRIVATE spdlog::spdlog)

add_executable(boinc-ebbwork main.cpp)
target_link_libraries(boinc-ebbwork PRIVATE
  ebbwork::dispatcher ebbwork::linalg ebbwork::multibeam ebbwork::period_search)
