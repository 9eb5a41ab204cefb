ebbwork_library(governor
  SOURCES
    client_link.cpp duty_cycle.cpp governor.cpp gui_rpc.cpp lease.cpp new_processes.cpp policy.cpp
    slots.cpp suspension.cpp task_processes.cpp task_sampler.cpp throttler.cpp watchdog.cpp
  PUBLIC ebbwork::gpu ebbwork::history ebbwork::rules
  PRIVATE boinc::base)

# It is apart from `ebbwork`, so that only this executable and the stub need BOINC's library.
add_executable(boinc-ebbwork-governor main.cpp)
target_link_libraries(boinc-ebbwork-governor PRIVATE ebbwork::governor)
target_link_options(boinc-ebbwork-governor PRIVATE LINKER:--as-needed)
