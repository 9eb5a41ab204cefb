ebbwork_module(dispatcher
  SOURCES
    checkpoint.cpp chore.cpp crew.cpp ledger.cpp manners.cpp peer.cpp scheduler.cpp server.cpp
    task.cpp
  PUBLIC ebbwork::protocol ebbwork::sdk
  PRIVATE ebbwork_log)

add_executable(boinc-ebbwork main.cpp)
target_link_libraries(boinc-ebbwork PRIVATE ebbwork::dispatcher ebbwork::multibeam)
