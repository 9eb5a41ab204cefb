ebbwork_add_app(norms SOURCES app.cpp lanes.cpp OPENCL opencl.cpp squares.cl)
target_link_libraries(norms PRIVATE hwy::hwy)
# Highway includes lanes.cpp again for each instruction set.
target_include_directories(norms PRIVATE .)
