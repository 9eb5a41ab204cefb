ebbwork_library(ipc SOURCES channel.cpp worker_process.cpp PUBLIC ebbwork::platform)
