ebbwork_library(sdk SOURCES app.cpp input.cpp test_kit.cpp PUBLIC ebbwork::planner)
