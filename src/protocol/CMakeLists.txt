ebbwork_library(protocol
  SOURCES client_state.cpp manual_start.cpp messages.cpp rendezvous.cpp slot_files.cpp
          state_dir.cpp
  PUBLIC ebbwork::ipc)
