ebbwork_module(planner PUBLIC ebbwork::device)
