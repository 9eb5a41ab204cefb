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

ebbwork_opencl_part(kernels
  SOURCES
    common/opencl.cpp common/opencl_fft.cpp common/opencl_windows.cpp
    autocorr/opencl.cpp gaussian/opencl.cpp pulse/opencl.cpp spectrum/clfft.cpp spectrum/opencl.cpp
    spike/opencl.cpp triplet/opencl.cpp
  KERNELS
    common/fft.cl common/phasor.cl common/prelude.cl common/windows.cl
    autocorr/autocorr.cl dechirp/dechirp.cl gaussian/gaussian.cl pulse/pulse.cl spectrum/clfft.cl
    spectrum/spectrum.cl spike/spike.cl triplet/triplet.cl
  PUBLIC ebbwork::planner_opencl
  PRIVATE ${CLFFT_LIBRARY})
