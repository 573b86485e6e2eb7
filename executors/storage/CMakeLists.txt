# The storage back end, and its modules: io_uring, cuFile and hipFile.

include(CheckCXXSourceCompiles)

target_sources(xbench_executors PRIVATE
  discover.cc disk.cc file.cc file_jobs.cc file_space.cc library_job.cc
  modules.cc mount.cc queue_job.cc storage_executor.cc thread_queue.cc)

# For the programs that load the modules to depend on.
add_custom_target(xbench_storage_modules)

function(add_storage_module name source)
  add_library(xbench_${name} MODULE module/${source}.cc)
  set_target_properties(xbench_${name} PROPERTIES
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${XBENCH_MODULE_DIR})
  if(NOT XBENCH_SANITIZE)  # A sanitizer's runtime is in the program.
    target_link_options(xbench_${name} PRIVATE LINKER:--no-undefined)
  endif()
  target_link_libraries(xbench_${name} PRIVATE ${CMAKE_DL_LIBS} ${ARGN})
  add_dependencies(xbench_storage_modules xbench_${name})
  message(STATUS "xbench: ${name} module")
endfunction()

# add_file_library(NAME TYPE_PREFIX FOLDERS DEFINITIONS LIBRARY)
function(add_file_library name prefix folders definitions library)
  add_storage_module(${name} file_library ${library})
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_INCLUDES ${folders})
  list(TRANSFORM definitions PREPEND -D OUTPUT_VARIABLE CMAKE_REQUIRED_DEFINITIONS)
  check_cxx_source_compiles("#include <${name}.h>
    ${prefix}StatsLevel3_t stats;" XBENCH_HAS_${name}_STATS)
  target_include_directories(xbench_${name} SYSTEM PRIVATE ${folders})
  target_compile_definitions(xbench_${name} PRIVATE ${definitions}
    $<$<BOOL:${XBENCH_HAS_${name}_STATS}>:XBENCH_HAS_FILE_STATS>)
endfunction()

pkg_check_modules(URING QUIET IMPORTED_TARGET liburing>=2.0)
if(URING_FOUND)
  add_storage_module(uring uring PkgConfig::URING)
else()
  message(STATUS "xbench: no uring module")
endif()

if(TARGET xbench_cuda)
  find_package(CUDAToolkit QUIET)
  find_path(XBENCH_CUFILE_INCLUDE cufile.h
            HINTS $ENV{CUFILE_HOME}/include ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(TARGET xbench_cuda AND XBENCH_CUFILE_INCLUDE)
  add_file_library(cufile CUfile "${XBENCH_CUFILE_INCLUDE};${CUDAToolkit_INCLUDE_DIRS}"
                   "" CUDA::cudart_static)
else()
  message(STATUS "xbench: no cufile module")
endif()

if(TARGET xbench_hip)
  find_path(XBENCH_HIPFILE_INCLUDE hipfile.h HINTS ${XBENCH_HSA_INCLUDE}
            PATH_SUFFIXES hipfile)
endif()
if(TARGET xbench_hip AND XBENCH_HIPFILE_INCLUDE)
  add_file_library(hipfile hipFile "${XBENCH_HIPFILE_INCLUDE};${XBENCH_HSA_INCLUDE}"
                   "XBENCH_HIPFILE;__HIP_PLATFORM_AMD__" ${XBENCH_HIP_LIBRARY})
else()
  message(STATUS "xbench: no hipfile module")
endif()
