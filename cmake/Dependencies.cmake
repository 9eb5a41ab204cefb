find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)

# BOINC ships no CMake package, and Debian's static libboinc_api.a is empty.
find_path(BOINC_INCLUDE_DIR boinc_api.h PATH_SUFFIXES boinc REQUIRED)
find_library(BOINC_API_LIBRARY libboinc_api.so REQUIRED)
find_library(BOINC_LIBRARY libboinc.so REQUIRED)
add_library(boinc::api INTERFACE IMPORTED)
target_include_directories(boinc::api INTERFACE ${BOINC_INCLUDE_DIR})
target_link_libraries(boinc::api INTERFACE ${BOINC_API_LIBRARY} ${BOINC_LIBRARY} Threads::Threads)
