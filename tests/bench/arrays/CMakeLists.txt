add_executable(array-speed main.cpp)
target_link_libraries(array-speed PRIVATE ebbwork::arrays_opencl ${CMAKE_DL_LIBS})
set_target_properties(array-speed PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
