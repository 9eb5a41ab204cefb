ebbwork_library(dispatcher
  SOURCES
    allotment.cpp blame.cpp checkpoint.cpp chore.cpp crew.cpp governor.cpp input_watch.cpp
    ledger.cpp listener.cpp manners.cpp peer.cpp placement.cpp restraints.cpp scheduler.cpp
    server.cpp slicer.cpp starvation.cpp task.cpp
    gpu/fleet.cpp gpu/monitor.cpp gpu/station.cpp
    planning/agenda.cpp planning/checks.cpp planning/shared_wisdom.cpp planning/study.cpp
    planning/tutor.cpp
  PUBLIC ebbwork::gpu ebbwork::protocol ebbwork::rules ebbwork::sdk
  PRIVATE ebbwork::log)

add_executable(boinc-ebbwork main.cpp)
target_link_libraries(boinc-ebbwork PRIVATE
  ebbwork::dispatcher ebbwork::linalg ebbwork::multibeam ebbwork::period_search)
