ebbwork_module(kernels
  SOURCES
    common/exact_fft.cpp common/exact_maths.cpp
    autocorr/highway.cpp autocorr/reference.cpp
    dechirp/highway.cpp dechirp/reference.cpp
    gaussian/highway.cpp gaussian/reference.cpp
    pulse/highway.cpp pulse/reference.cpp
    spectrum/highway.cpp spectrum/reference.cpp
    spike/highway.cpp spike/reference.cpp
    triplet/highway.cpp triplet/reference.cpp
  PUBLIC ebbwork::planner
  PRIVATE hwy::hwy)

# Highway includes each of these once for every target, so they cannot be joined with others.
get_target_property(highway_sources ebbwork_kernels SOURCES)
list(FILTER highway_sources INCLUDE REGEX "highway")
set_source_files_properties(${highway_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
