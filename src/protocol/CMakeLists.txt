ebbwork_module(protocol
  SOURCES connection.cpp messages.cpp rendezvous.cpp state_dir.cpp
  PUBLIC ebbwork::base)
