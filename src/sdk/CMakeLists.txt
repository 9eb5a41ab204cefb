ebbwork_module(sdk SOURCES app.cpp test_kit.cpp PUBLIC ebbwork::planner)
