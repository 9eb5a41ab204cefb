ebbwork_library(kernels
  SOURCES
    common/exact_fft.cpp common/exact_maths.cpp
    autocorr/checks.cpp autocorr/highway.cpp autocorr/reference.cpp
    dechirp/checks.cpp dechirp/highway.cpp dechirp/reference.cpp
    gaussian/checks.cpp gaussian/highway.cpp gaussian/reference.cpp
    pulse/checks.cpp pulse/highway.cpp pulse/reference.cpp
    spectrum/checks.cpp spectrum/highway.cpp spectrum/reference.cpp
    spike/checks.cpp spike/highway.cpp spike/reference.cpp
    triplet/checks.cpp triplet/highway.cpp triplet/reference.cpp
  PUBLIC ebbwork::planner
  PRIVATE hwy::hwy)

if(EBBWORK_FFTW)
  find_library(FFTW_LIBRARY fftw3f REQUIRED)
  target_sources(ebbwork_kernels PRIVATE spectrum/fftw.cpp)
  target_link_libraries(ebbwork_kernels PRIVATE ${FFTW_LIBRARY})
  target_compile_definitions(ebbwork_kernels PRIVATE EBBWORK_FFTW)
endif()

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

# Apart, so that only programs that use arrays load Highway's sort.
ebbwork_library(array_kernels
  SOURCES
    common/arrays.cpp
    fold/checks.cpp fold/highway.cpp fold/reference.cpp
    multiply/blis.cpp multiply/checks.cpp multiply/highway.cpp multiply/reference.cpp
    sort/checks.cpp sort/highway.cpp sort/reference.cpp
  PUBLIC ebbwork::kernels
  PRIVATE hwy::hwy hwy::hwy_contrib)
# Without this, GCC copies Highway 1.0's table of permutations to the stack for every vector, and
# the sort takes seven times as long.
set_source_files_properties(sort/highway.cpp PROPERTIES COMPILE_OPTIONS -fmerge-all-constants)

ebbwork_opencl_part(array_kernels
  SOURCES common/opencl_arrays.cpp fold/opencl.cpp multiply/opencl.cpp sort/opencl.cpp
  KERNELS fold/fold.cl multiply/multiply.cl sort/sort.cl
  PUBLIC ebbwork::planner_opencl)

ebbwork_library(linalg_kernels
  SOURCES
    linalg/elimination.cpp linalg/checks.cpp linalg/highway.cpp linalg/problem.cpp
    linalg/reference.cpp linalg/residuals.cpp linalg/solver.cpp linalg/triangular.cpp
    linalg/workload.cpp
    linalg/eigen/general.cpp linalg/eigen/hermitian.cpp linalg/eigen/schur.cpp
  PUBLIC ebbwork::kernels
  PRIVATE hwy::hwy)
# No complex product needs to recover infinities, and Divisor needs its products unfused.
target_compile_options(ebbwork_linalg_kernels PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules> -ffp-contract=off)

ebbwork_opencl_part(linalg_kernels
  SOURCES linalg/opencl.cpp
  KERNELS
    linalg/elimination.cl linalg/team.cl linalg/triangular.cl
    linalg/eigen/reduction.cl linalg/eigen/results.cl linalg/eigen/schur.cl linalg/eigen/sheet.cl
    linalg/eigen/tridiagonal.cl
  PUBLIC ebbwork::planner_opencl)
