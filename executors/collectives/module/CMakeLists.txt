# The NCCL and the RCCL module, from one source. They have no kernels, so the
# host's compiler builds them.

option(XBENCH_NCCL "Build the NCCL and RCCL modules if those are found" ON)

# add_collectives_module(NAME INCLUDE_FOLDER LIBRARY...)
function(add_collectives_module name include)
  message(STATUS "xbench: ${name} module, with ${ARGV2}")
  add_library(xbench_${name} MODULE library.cc)
  target_include_directories(xbench_${name} SYSTEM PRIVATE ${include})
  target_link_libraries(xbench_${name} PRIVATE ${ARGN})
  set_target_properties(xbench_${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${XBENCH_MODULE_DIR})
endfunction()

if(XBENCH_NCCL AND TARGET xbench_cuda)
  find_package(CUDAToolkit QUIET)
  set(hints ${NCCL_HOME} $ENV{NCCL_HOME} ${CUDAToolkit_BIN_DIR}/..)
  find_path(XBENCH_NCCL_INCLUDE nccl.h HINTS ${hints} PATH_SUFFIXES include)
  # A Python wheel has the library under its soname only.
  find_library(XBENCH_NCCL_LIBRARY NAMES nccl libnccl.so.2 NAMES_PER_DIR
               HINTS ${hints} PATH_SUFFIXES lib lib64)
endif()
if(XBENCH_NCCL AND TARGET xbench_cuda AND XBENCH_NCCL_INCLUDE AND
   XBENCH_NCCL_LIBRARY)
  add_collectives_module(nccl ${XBENCH_NCCL_INCLUDE} ${XBENCH_NCCL_LIBRARY}
                         CUDA::cudart_static)
else()
  message(STATUS "xbench: no nccl module")
endif()

if(XBENCH_NCCL AND TARGET xbench_hip)
  set(hints ${RCCL_HOME} $ENV{RCCL_HOME} $ENV{ROCM_PATH} /opt/rocm)
  find_path(XBENCH_RCCL_INCLUDE rccl/rccl.h HINTS ${hints}
            PATH_SUFFIXES include)
  find_library(XBENCH_RCCL_LIBRARY rccl HINTS ${hints} PATH_SUFFIXES lib)
endif()
if(XBENCH_NCCL AND TARGET xbench_hip AND XBENCH_RCCL_INCLUDE AND
   XBENCH_RCCL_LIBRARY)
  add_collectives_module(rccl "${XBENCH_RCCL_INCLUDE};${XBENCH_HSA_INCLUDE}"
                         ${XBENCH_RCCL_LIBRARY} ${XBENCH_HIP_LIBRARY})
  target_compile_definitions(xbench_rccl PRIVATE XBENCH_RCCL
                                                 __HIP_PLATFORM_AMD__)
else()
  message(STATUS "xbench: no rccl module")
endif()
