# The MPI module.

option(XBENCH_MPI "Build the MPI module if an MPI library is found" ON)
if(XBENCH_MPI AND NOT CMAKE_CROSSCOMPILING)
  set(MPI_CXX_SKIP_MPICXX ON)
  find_package(MPI 3 QUIET COMPONENTS CXX)
endif()
if(NOT XBENCH_MPI OR NOT MPI_CXX_FOUND)
  message(STATUS "xbench: no MPI module")
  return()
endif()
message(STATUS "xbench: MPI module, with MPI ${MPI_CXX_VERSION}")

add_library(xbench_mpi MODULE mpi.cc)
target_link_libraries(xbench_mpi PRIVATE MPI::MPI_CXX)
set_target_properties(xbench_mpi PROPERTIES
                      LIBRARY_OUTPUT_DIRECTORY ${XBENCH_MODULE_DIR})
