ebbwork_module(cli
  SOURCES
    attach.cpp compare.cpp generate.cpp output.cpp run.cpp status.cpp
    boinc/app_info.cpp boinc/changes.cpp boinc/project.cpp boinc/xml_file.cpp
    offline/inputs.cpp offline/progress.cpp offline/task.cpp
  PUBLIC ebbwork::protocol ebbwork::sdk nlohmann_json::nlohmann_json
  PRIVATE ebbwork::multibeam EXPAT::EXPAT)

add_executable(ebbwork main.cpp)
target_link_libraries(ebbwork PRIVATE ebbwork::cli ebbwork::multibeam CLI11::CLI11)
add_dependencies(ebbwork ebbwork-stub)
