# ebbwork_variants(LIBRARY FAMILY NAME...)
#
# Adds a family's variants for the CPU. Each NAME is a file FAMILY/NAME.cpp, which defines the
# function add_NAME_FAMILY().
function(ebbwork_variants library family)
  string(SUBSTRING ${family} 0 1 initial)
  string(SUBSTRING ${family} 1 -1 rest)
  string(TOUPPER ${initial} initial)
  set(parameter "planner::Variants<${initial}${rest}Problem>& variants")
  foreach(name IN LISTS ARGN)
    string(APPEND declarations "extern void add_${name}_${family}(${parameter});\n")
    string(APPEND calls "  add_${name}_${family}(variants);\n")
    target_sources(ebbwork_${library} PRIVATE ${family}/${name}.cpp)
    # Highway includes a file once for every target, so these cannot be joined with others.
    set_source_files_properties(${family}/${name}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endforeach()
  file(CONFIGURE OUTPUT ${family}_variants.cpp @ONLY CONTENT [[
#include "kernels/@family@/@family@.h"
namespace ebbwork::kernels {
// NOLINTBEGIN(*-redundant-declaration): sources are joined
@declarations@// NOLINTEND(*-redundant-declaration)
void add_@family@_variants(@parameter@) {
@calls@}
}
]])
  target_sources(ebbwork_${library} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${family}_variants.cpp)
endfunction()

if(EBBWORK_FFTW)
  find_library(FFTW_LIBRARY fftw3f REQUIRED)
  set(fftw fftw)
endif()

ebbwork_library(kernels
  SOURCES
    common/exact_fft.cpp common/exact_maths.cpp
    autocorr/checks.cpp autocorr/reference.cpp
    coarse/checks.cpp coarse/interpolation.cpp coarse/reference.cpp
    dechirp/checks.cpp dechirp/reference.cpp
    gaussian/checks.cpp gaussian/reference.cpp
    pulse/checks.cpp pulse/reference.cpp
    spectrum/checks.cpp spectrum/reference.cpp
    spike/checks.cpp spike/reference.cpp
    triplet/checks.cpp triplet/reference.cpp
  PUBLIC ebbwork::planner
  PRIVATE hwy::hwy $<$<BOOL:${EBBWORK_FFTW}>:${FFTW_LIBRARY}>)

ebbwork_variants(kernels autocorr highway)
ebbwork_variants(kernels coarse highway)
ebbwork_variants(kernels dechirp highway)
ebbwork_variants(kernels gaussian highway)
ebbwork_variants(kernels pulse highway)
ebbwork_variants(kernels spectrum highway ${fftw})
ebbwork_variants(kernels spike highway)
ebbwork_variants(kernels triplet highway)

ebbwork_opencl_part(kernels
  SOURCES
    common/opencl.cpp common/opencl_fft.cpp common/opencl_windows.cpp
    autocorr/opencl.cpp coarse/opencl.cpp gaussian/opencl.cpp pulse/opencl.cpp spectrum/clfft.cpp
    spectrum/opencl.cpp spike/opencl.cpp triplet/opencl.cpp
  KERNELS
    common/fft.cl common/phasor.cl common/prelude.cl common/windows.cl
    autocorr/autocorr.cl coarse/coarse.cl dechirp/dechirp.cl gaussian/gaussian.cl pulse/pulse.cl
    spectrum/clfft.cl spectrum/spectrum.cl spike/spike.cl triplet/triplet.cl
  PUBLIC ebbwork::planner_opencl
  PRIVATE ${CLFFT_LIBRARY})

# Apart, so that only programs that use arrays load Highway's sort.
ebbwork_library(array_kernels
  SOURCES
    common/arrays.cpp
    fold/checks.cpp fold/reference.cpp
    multiply/checks.cpp multiply/reference.cpp
    sort/checks.cpp sort/reference.cpp
  PUBLIC ebbwork::kernels
  PRIVATE hwy::hwy hwy::hwy_contrib)

ebbwork_variants(array_kernels fold highway)
ebbwork_variants(array_kernels multiply highway blis)
ebbwork_variants(array_kernels sort highway)

# Without this, GCC copies Highway 1.0's table of permutations to the stack for every vector, and
# the sort takes seven times as long.
set_source_files_properties(sort/highway.cpp PROPERTIES COMPILE_OPTIONS -fmerge-all-constants)

ebbwork_opencl_part(array_kernels
  SOURCES common/opencl_arrays.cpp fold/opencl.cpp multiply/opencl.cpp sort/opencl.cpp
  KERNELS fold/fold.cl multiply/multiply.cl sort/sort.cl
  PUBLIC ebbwork::planner_opencl)

ebbwork_library(linalg_kernels
  SOURCES
    linalg/elimination.cpp linalg/checks.cpp linalg/problem.cpp
    linalg/reference.cpp linalg/residuals.cpp linalg/solver.cpp linalg/triangular.cpp
    linalg/widened.cpp linalg/workload.cpp
    linalg/eigen/general.cpp linalg/eigen/hermitian.cpp linalg/eigen/schur.cpp
  PUBLIC ebbwork::kernels
  PRIVATE hwy::hwy)

ebbwork_variants(linalg_kernels linalg highway lanes)

# No complex product needs to recover infinities, and Divisor needs its products unfused.
target_compile_options(ebbwork_linalg_kernels PRIVATE
  $<$<CXX_COMPILER_ID:GNU>:-fcx-fortran-rules> -ffp-contract=off)

# With AVX2, GCC would copy a struct of vectors in pieces of 16 bytes, and reading a vector back
# whole then stalls the CPU. Complex elimination would take two to three times as long. The preset
# "lint" sets the variable itself, since Clang's tools refuse these flags.
include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-mmove-max=512 EBBWORK_HAS_MOVE_MAX)
if(EBBWORK_HAS_MOVE_MAX)
  set_source_files_properties(linalg/lanes.cpp PROPERTIES
    COMPILE_OPTIONS "-mmove-max=512;-mstore-max=512")
endif()

ebbwork_opencl_part(linalg_kernels
  SOURCES linalg/opencl.cpp linalg/team_program.cpp
  KERNELS
    linalg/conclusion.cl linalg/elimination.cl linalg/team.cl linalg/triangular.cl
    linalg/eigen/reduction.cl linalg/eigen/results.cl linalg/eigen/schur.cl linalg/eigen/sheet.cl
    linalg/eigen/tridiagonal.cl
  PUBLIC ebbwork::planner_opencl)
