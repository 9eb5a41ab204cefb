ebbwork_module(device
  SOURCES cpu.cpp topology.cpp
  PUBLIC ebbwork::base
  PRIVATE hwloc::hwloc hwy::hwy)
