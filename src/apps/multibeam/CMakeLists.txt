ebbwork_add_app_library(ebbwork::multibeam
  SOURCES
    app.cpp job.cpp markup.cpp
    report/charts.cpp report/report.cpp report/table.cpp report/verdict.cpp
    result/matching.cpp result/reader.cpp result/signal.cpp result/validator.cpp result/writer.cpp
    search/analysis.cpp search/baseline.cpp search/confirmer.cpp search/findings.cpp
    search/pair_table.cpp search/problems.cpp
    search/screener.cpp search/shortlist.cpp search/sky.cpp search/spot_check.cpp
    search/statistics.cpp search/steps.cpp search/sweeper.cpp search/sweeps.cpp
    unit/generator.cpp unit/header.cpp unit/payload.cpp unit/work_unit.cpp
  OPENCL opencl/app.cpp opencl/coarse_search.cpp opencl/screener.cpp)
target_link_libraries(ebbwork_multibeam PRIVATE ${json})
target_link_libraries(ebbwork_multibeam_opencl PUBLIC ebbwork::kernels_opencl)

# When GCC 12 packs two roundings from double to float and back into one vector, it drops them.
target_compile_options(ebbwork_multibeam PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-tree-slp-vectorize>)
