# The C library, and the Python and Ruby packages that carry it. See docs/bindings.md.
add_subdirectory(c)
if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(python)
  add_subdirectory(ruby)
endif()
