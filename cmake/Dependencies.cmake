include(${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake)

# These are only headers, so the SDK's users need none of them.
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(utf8cpp REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
set(json $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
set(utfcpp $<BUILD_INTERFACE:utf8cpp>)
set(cli11 $<BUILD_INTERFACE:CLI11::CLI11>)

find_library(CLFFT_LIBRARY clFFT REQUIRED)

# Debian's CMake package of libzip fails unless its command-line tools are installed too.
find_library(ZIP_LIBRARY zip REQUIRED)
# It is loaded at run time, by a name that differs between distributions.
file(REAL_PATH ${ZIP_LIBRARY} zip_file)
string(REGEX MATCH "libzip[.]so[.][0-9]+" ZIP_SONAME ${zip_file})

# BOINC ships no CMake package, and Debian's static libboinc_api.a is empty.
find_path(BOINC_INCLUDE_DIR boinc_api.h PATH_SUFFIXES boinc REQUIRED)
find_library(BOINC_API_LIBRARY libboinc_api.so REQUIRED)
find_library(BOINC_LIBRARY libboinc.so REQUIRED)
add_library(boinc::api INTERFACE IMPORTED)
target_include_directories(boinc::api INTERFACE ${BOINC_INCLUDE_DIR})
target_link_libraries(boinc::api INTERFACE ${BOINC_API_LIBRARY} ${BOINC_LIBRARY} Threads::Threads)
add_library(boinc::base INTERFACE IMPORTED)
target_include_directories(boinc::base INTERFACE ${BOINC_INCLUDE_DIR})
target_link_libraries(boinc::base INTERFACE ${BOINC_LIBRARY})
