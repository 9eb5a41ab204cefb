# It uses only the SDK's public headers. ebbwork::kernels has the one for registering SIMD variants.
ebbwork_library(period_search
  SOURCES
    app.cpp generator.cpp job.cpp lines.cpp report.cpp result.cpp search.cpp unit.cpp
    validator.cpp
    fit/checks.cpp fit/fit.cpp fit/harmonics.cpp fit/highway.cpp fit/least_squares.cpp fit/mesh.cpp
    fit/model.cpp fit/observations.cpp fit/reference.cpp
  PUBLIC ebbwork::sdk
  PRIVATE ebbwork::kernels hwy::hwy)
# The fits amplify rounding, so an operation is fused only where the source says so.
target_compile_options(ebbwork_period_search PRIVATE -ffp-contract=off)
