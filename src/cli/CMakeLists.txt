ebbwork_module(cli
  SOURCES
    attach.cpp command_line.cpp compare.cpp devices.cpp output.cpp pause.cpp places.cpp run.cpp
    status.cpp verify.cpp
    bench/bench.cpp bench/findings.cpp bench/gpu.cpp bench/scope.cpp
    boinc/app_info.cpp boinc/changes.cpp boinc/project.cpp boinc/xml_file.cpp
    offline/inputs.cpp offline/profile.cpp offline/progress.cpp offline/receipts.cpp
    offline/task.cpp
    rules/check.cpp rules/explain.cpp rules/list.cpp rules/rule_file.cpp rules/ruling.cpp
    rules/suggest.cpp rules/use.cpp
  PUBLIC ebbwork::gpu ${json}
  PRIVATE EXPAT::EXPAT ${cli11})

add_executable(ebbwork main.cpp multibeam/compare.cpp multibeam/generate.cpp)
target_link_libraries(ebbwork PRIVATE ebbwork::cli ebbwork::linalg ebbwork::multibeam)
add_dependencies(ebbwork ebbwork-stub)

# Commands compute nothing, and more would double the time that they take to compile.
target_compile_options(ebbwork_cli PRIVATE -O1)
target_compile_options(ebbwork PRIVATE -O1)
