ebbwork_module(device SOURCES cpu.cpp PUBLIC ebbwork::base PRIVATE hwy::hwy)
