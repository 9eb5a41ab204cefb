ebbwork_module(kernels
  SOURCES
    common/exact_fft.cpp common/exact_maths.cpp
    autocorr/exam.cpp autocorr/highway.cpp autocorr/reference.cpp
    dechirp/exam.cpp dechirp/highway.cpp dechirp/reference.cpp
    gaussian/exam.cpp gaussian/highway.cpp gaussian/reference.cpp
    pulse/exam.cpp pulse/highway.cpp pulse/reference.cpp
    spectrum/exam.cpp spectrum/highway.cpp spectrum/reference.cpp
    spike/exam.cpp spike/highway.cpp spike/reference.cpp
    triplet/exam.cpp triplet/highway.cpp triplet/reference.cpp
  PUBLIC ebbwork::planner
  PRIVATE hwy::hwy)

if(EBBWORK_FFTW)
  find_library(FFTW_LIBRARY fftw3f REQUIRED)
  target_sources(ebbwork_kernels PRIVATE spectrum/fftw.cpp)
  target_link_libraries(ebbwork_kernels PRIVATE ${FFTW_LIBRARY})
  target_compile_definitions(ebbwork_kernels PRIVATE EBBWORK_FFTW)
endif()

# Highway includes each of these once for every target, so they cannot be joined with others.
get_target_property(highway_sources ebbwork_kernels SOURCES)
list(FILTER highway_sources INCLUDE REGEX "highway")
set_source_files_properties(${highway_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
