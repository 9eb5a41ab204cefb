ebbwork_library(simulation SOURCES host.cpp pool.cpp PUBLIC ebbwork::test_support)

add_executable(simulate-pooling EXCLUDE_FROM_ALL pooling.cpp)
target_link_libraries(simulate-pooling PRIVATE ebbwork::simulation)
set_target_properties(simulate-pooling
  PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
