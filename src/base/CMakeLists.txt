ebbwork_library(base
  SOURCES error.cpp failure.cpp hasher.cpp log.cpp text.cpp version.cpp yield.cpp
  PUBLIC fmt::fmt Threads::Threads
  PRIVATE ${utfcpp})
set_source_files_properties(version.cpp PROPERTIES
  COMPILE_DEFINITIONS EBBWORK_VERSION="${PROJECT_VERSION}")
# A stub hashes its dispatcher, which unoptimised and under a sanitizer would take seconds.
set_source_files_properties(hasher.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(ebbwork_base SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})

# An include names its file's path from the root of the repository.
target_include_directories(ebbwork_base PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_features(ebbwork_base PUBLIC cxx_std_20)

# Results must have the same bytes everywhere, so the compiler may not fuse a multiplication into
# an addition. SIMD kernels ask for fused operations by name.
target_compile_options(ebbwork_base PUBLIC -ffp-contract=off)

# Every 64-bit Arm core has NEON. Kernels keep vectors in arrays, which SVE's types cannot be in.
# The second definition keeps Highway from compiling for the AES extension.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  target_compile_definitions(ebbwork_base PUBLIC HWY_COMPILE_ONLY_STATIC TOOLCHAIN_MISS_SYS_AUXV_H)
endif()


