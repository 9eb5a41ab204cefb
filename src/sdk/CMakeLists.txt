ebbwork_module(sdk SOURCES app.cpp PUBLIC ebbwork::planner)
