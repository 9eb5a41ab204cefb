ebbwork_library(dispatcher
  SOURCES
    allocation.cpp checkpoint.cpp core.cpp executor.cpp input_watch.cpp job_writer.cpp
    limit_states.cpp peer.cpp placement.cpp scheduler.cpp server.cpp session.cpp slicer.cpp
    starvation.cpp task.cpp task_sampler.cpp work_item.cpp worker_pool.cpp
    gpu/gpu_manager.cpp gpu/gpu_monitor.cpp
    planning/checks.cpp planning/online_tuner.cpp planning/tuning_queue.cpp
  PUBLIC ebbwork::gpu ebbwork::history ebbwork::protocol ebbwork::rules ebbwork::sdk
  PRIVATE spdlog::spdlog)
