ebbwork_module(base
  SOURCES
    error.cpp fd.cpp files.cpp give_way.cpp memory.cpp process.cpp signals.cpp text.cpp
    version.cpp
  PUBLIC fmt::fmt Threads::Threads)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS EBBWORK_VERSION="${PROJECT_VERSION}")

# A library of its own, so that the stub does not load spdlog.
add_library(ebbwork_log STATIC log.cpp)
target_link_libraries(ebbwork_log PUBLIC ebbwork::base PRIVATE spdlog::spdlog)
