cmake_minimum_required(VERSION 3.25)
project(xbench VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Bandwidth and latency between every pair of devices")

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
include(BuildOptions)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(CLI11 REQUIRED)
find_package(benchmark 1.7.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HWLOC REQUIRED IMPORTED_TARGET hwloc>=2.1)
pkg_check_modules(NUMA REQUIRED IMPORTED_TARGET numa)

add_subdirectory(topology)
add_subdirectory(executors)
add_subdirectory(fixtures)
add_subdirectory(bench)
add_subdirectory(packaging)

option(BUILD_TESTING "Build the tests" ON)
if(BUILD_TESTING)
  enable_testing()
  include(Testing)
  # Each folder of tests stands alone.
  file(GLOB test_lists CONFIGURE_DEPENDS tests/*/CMakeLists.txt)
  foreach(list IN LISTS test_lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endif()
