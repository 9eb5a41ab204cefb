ebbwork_module(base
  SOURCES error.cpp fd.cpp files.cpp log.cpp memory.cpp process.cpp signals.cpp text.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE spdlog::spdlog)
