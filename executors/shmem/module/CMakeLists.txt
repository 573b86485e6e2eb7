# xbench_shmem_pe, the module for NVSHMEM. It is a program; see protocol.h.

# The tests link this with a double.
add_library(xbench_pe_main OBJECT pe_main.cc)

option(XBENCH_NVSHMEM "Build the NVSHMEM module if NVSHMEM is found" ON)
if(XBENCH_NVSHMEM AND TARGET xbench_cuda)
  find_package(CUDAToolkit QUIET)
  set(hints ${NVSHMEM_HOME} $ENV{NVSHMEM_HOME})
  # NVIDIA's own packages have a folder for each release of CUDA.
  set(release ${CUDAToolkit_VERSION_MAJOR})
  find_path(XBENCH_NVSHMEM_INCLUDE nvshmemx.h HINTS ${hints}
            PATH_SUFFIXES include nvshmem_${release})
  find_library(XBENCH_NVSHMEM_HOST NAMES nvshmem_host libnvshmem_host.so.3
               NAMES_PER_DIR HINTS ${hints}
               PATH_SUFFIXES lib lib64 nvshmem/${release})
  find_library(XBENCH_NVSHMEM_DEVICE libnvshmem_device.a HINTS ${hints}
               PATH_SUFFIXES lib lib64 nvshmem/${release})
endif()
if(NOT XBENCH_NVSHMEM OR NOT TARGET xbench_cuda OR NOT XBENCH_NVSHMEM_INCLUDE)
  message(STATUS "xbench: no NVSHMEM module")
  return()
endif()

get_property(nvcc GLOBAL PROPERTY XBENCH_NVCC_COMMAND)
set(object ${CMAKE_CURRENT_BINARY_DIR}/nvshmem_pe.o)
add_custom_command(OUTPUT ${object}
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${nvcc} -std=c++20 -O3 -rdc=true
          -I${PROJECT_SOURCE_DIR} -isystem ${XBENCH_NVSHMEM_INCLUDE}
          -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/nvshmem_pe.cu
          -o ${object}
  DEPENDS nvshmem_pe.cu
  DEPFILE ${object}.d
  COMMENT "Building cuda object nvshmem_pe.cu"
  VERBATIM)
add_library(xbench_pe_plugins OBJECT plugins.cc)

if(NOT XBENCH_NVSHMEM_HOST OR NOT XBENCH_NVSHMEM_DEVICE)
  message(STATUS "xbench: no NVSHMEM module: its source is compiled, but "
                 "libnvshmem_host.so or libnvshmem_device.a is missing")
  add_custom_target(xbench_pe_kernels ALL DEPENDS ${object})
  return()
endif()
message(STATUS "xbench: NVSHMEM module, with ${XBENCH_NVSHMEM_HOST}")

set(linked ${CMAKE_CURRENT_BINARY_DIR}/nvshmem_pe_linked.o)
add_custom_command(OUTPUT ${linked}
  COMMAND ${nvcc} -dlink ${object} ${XBENCH_NVSHMEM_DEVICE} -o ${linked}
  DEPENDS ${object} ${XBENCH_NVSHMEM_DEVICE}
  COMMENT "Linking NVSHMEM's device code"
  VERBATIM)
add_executable(xbench_shmem_pe ${object} ${linked})
target_link_libraries(xbench_shmem_pe PRIVATE
  xbench_pe_main xbench_pe_plugins ${XBENCH_NVSHMEM_DEVICE}
  ${XBENCH_NVSHMEM_HOST} CUDA::cudart_static)
# Unlike a RUNPATH, an RPATH also leads the library to its plugins.
target_link_options(xbench_shmem_pe PRIVATE LINKER:--disable-new-dtags)
set_target_properties(xbench_shmem_pe PROPERTIES
  LINKER_LANGUAGE CXX
  LIBRARY_OUTPUT_DIRECTORY ${XBENCH_MODULE_DIR}
  RUNTIME_OUTPUT_DIRECTORY ${XBENCH_MODULE_DIR})
