ebbwork_add_app_library(ebbwork::period_search
  SOURCES
    app.cpp generator.cpp job.cpp lines.cpp report.cpp result.cpp search.cpp slices.cpp
    spot_check.cpp unit.cpp validator.cpp
    fit/checks.cpp fit/fit.cpp fit/harmonics.cpp fit/highway.cpp fit/least_squares.cpp fit/mesh.cpp
    fit/model.cpp fit/observations.cpp fit/reference.cpp
  OPENCL
    opencl/app.cpp opencl/fit.cpp
    opencl/body.cl opencl/brightness.cl opencl/equations.cl opencl/fit.cl opencl/steps.cl)
target_link_libraries(ebbwork_period_search PRIVATE hwy::hwy)
# The fits amplify rounding, so an operation is fused only where the source says so.
target_compile_options(ebbwork_period_search PRIVATE -ffp-contract=off)
