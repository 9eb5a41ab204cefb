ebbwork_library(protocol
  SOURCES connection.cpp messages.cpp rendezvous.cpp slot_files.cpp state_dir.cpp
  PUBLIC ebbwork::platform)
