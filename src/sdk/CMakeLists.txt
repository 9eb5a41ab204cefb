ebbwork_module(sdk SOURCES app.cpp give_way.cpp PUBLIC ebbwork::planner)
