ebbwork_module(protocol SOURCES connection.cpp messages.cpp rendezvous.cpp PUBLIC ebbwork::base)
