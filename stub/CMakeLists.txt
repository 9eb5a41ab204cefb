ebbwork_library(stub
  SOURCES
    arguments.cpp boinc_client.cpp environment.cpp link.cpp slot.cpp stub_loop.cpp time_limit.cpp
    time_limit_guard.cpp
  PUBLIC ebbwork::protocol
  PRIVATE boinc::api)

add_executable(ebbwork-stub main.cpp)
target_link_libraries(ebbwork-stub PRIVATE ebbwork::stub)
add_dependencies(ebbwork-stub boinc-ebbwork boinc-ebbwork-gpu)
