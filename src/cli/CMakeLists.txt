ebbwork_module(cli
  SOURCES
    attach.cpp compare.cpp devices.cpp generate.cpp output.cpp pause.cpp places.cpp run.cpp
    status.cpp
    bench/bench.cpp bench/findings.cpp bench/gpu.cpp bench/scope.cpp
    boinc/app_info.cpp boinc/changes.cpp boinc/project.cpp boinc/xml_file.cpp
    offline/inputs.cpp offline/profile.cpp offline/progress.cpp offline/task.cpp
    rules/check.cpp rules/explain.cpp rules/list.cpp rules/rule_file.cpp rules/ruling.cpp
    rules/suggest.cpp rules/use.cpp
  PUBLIC ebbwork::gpu nlohmann_json::nlohmann_json
  PRIVATE ebbwork::multibeam EXPAT::EXPAT)

add_executable(ebbwork main.cpp)
target_link_libraries(ebbwork PRIVATE ebbwork::cli ebbwork::multibeam CLI11::CLI11)
add_dependencies(ebbwork ebbwork-stub)
