# The only folder that includes the system's headers. A port to another system replaces its sources.
ebbwork_library(platform
  SOURCES
    batch_job.cpp
    bundled_files.cpp clock.cpp cpu_quota.cpp crash_attribution.cpp event.cpp fd.cpp file_stamp.cpp
    files.cpp folder_watch.cpp kernel_files.cpp library.cpp listener.cpp memory.cpp
    other_process.cpp pci_gpus.cpp
    permissions.cpp priority.cpp process.cpp signals.cpp socket.cpp system.cpp terminal.cpp
    wildcards.cpp shared_folder.cpp
  PUBLIC ebbwork::base
  PRIVATE ${CMAKE_DL_LIBS})
