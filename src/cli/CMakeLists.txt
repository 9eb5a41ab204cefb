ebbwork_library(cli
  SOURCES
    attach.cpp backup.cpp by_hand.cpp command_line.cpp command_table.cpp compare.cpp detach.cpp
    devices.cpp generate.cpp govern.cpp output.cpp places.cpp report.cpp run.cpp table.cpp verify.cpp
    bench/bench.cpp bench/findings.cpp bench/gain.cpp bench/gpu.cpp bench/page.cpp
    bench/selection.cpp
    boinc/app_info.cpp boinc/changes.cpp boinc/data_dirs.cpp boinc/project.cpp boinc/xml_file.cpp
    boinc/app_choice.cpp boinc/gpu_advice.cpp boinc/libraries.cpp boinc/postponed.cpp
    boinc/client_tasks.cpp boinc/preferences.cpp boinc/service.cpp
    check_gpu/check_gpu.cpp check_gpu/report.cpp check_gpu/samples.cpp
    doctor/client.cpp doctor/doctor.cpp doctor/governor.cpp doctor/machine.cpp doctor/state_dir.cpp
    history/history.cpp history/page.cpp history/summary.cpp
    offline/inputs.cpp offline/progress.cpp offline/receipts.cpp offline/task.cpp
    offline/input_list.cpp offline/results.cpp offline/task_queue.cpp offline/task_summary.cpp
    offline/waiting_list.cpp
    page/html.cpp page/plot.cpp page/timeline.cpp
    rules/check.cpp rules/explain.cpp rules/list.cpp rules/rule_file.cpp rules/rule_result.cpp
    rules/edit.cpp rules/preference_rules.cpp rules/suggest.cpp rules/use.cpp rules/week.cpp
    status/governor_status.cpp status/monitor.cpp status/overview.cpp status/status.cpp
    status/survey.cpp
  PUBLIC ebbwork::gpu ebbwork::history ebbwork::rules ${json}
  PRIVATE EXPAT::EXPAT ${cli11})

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/style.css)
file(READ page/style.css style)
file(CONFIGURE OUTPUT page_style.inc CONTENT "R\"css(@style@)css\"\n" @ONLY)
target_include_directories(ebbwork_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The commands compute little, and more optimisation would double the time to compile them.
target_compile_options(ebbwork_cli PRIVATE -O1)
