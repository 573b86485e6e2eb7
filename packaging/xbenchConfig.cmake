# find_package(xbench) gives the targets xbench::topology and xbench::executors.
# The second defines XBENCH_MODULE_DIR, for xbench::SetModuleFolder.

include(CMakeFindDependencyMacro)
find_dependency(Threads)
find_dependency(fmt)
find_dependency(PkgConfig)
pkg_check_modules(HWLOC QUIET IMPORTED_TARGET hwloc>=2.1)
pkg_check_modules(NUMA QUIET IMPORTED_TARGET numa)
if(NOT HWLOC_FOUND OR NOT NUMA_FOUND)
  set(xbench_FOUND FALSE)
  set(xbench_NOT_FOUND_MESSAGE
      "xbench needs hwloc and libnuma; install libhwloc-dev and libnuma-dev")
  return()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/xbenchTargets.cmake)
get_filename_component(xbench_MODULE_DIR ${CMAKE_CURRENT_LIST_DIR}/../../xbench
                       ABSOLUTE)
set_property(TARGET xbench::executors APPEND PROPERTY
             INTERFACE_COMPILE_DEFINITIONS
             XBENCH_MODULE_DIR="${xbench_MODULE_DIR}")
