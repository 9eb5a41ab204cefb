ebbwork_module(base
  SOURCES
    error.cpp fd.cpp files.cpp log.cpp memory.cpp process.cpp signals.cpp text.cpp version.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE spdlog::spdlog)
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS EBBWORK_VERSION="${PROJECT_VERSION}")
