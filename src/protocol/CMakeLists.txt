ebbwork_library(protocol
  SOURCES  messages.cpp rendezvous.cpp slot_files.cpp state_dir.cpp
  PUBLIC ebbwork::ipc)
