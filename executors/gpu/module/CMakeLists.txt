# The CUDA and the HIP module, from the same sources. Custom commands drive the
# compilers, because CMake's HIP language fails with Debian's hipcc.

include(CheckCXXSourceCompiles)
include(HipArchitectures)

set(XBENCH_CUDA AUTO CACHE STRING "Build the CUDA module: AUTO, ON or OFF")
set(XBENCH_HIP AUTO CACHE STRING "Build the HIP module: AUTO, ON or OFF")

set(sources bulk_kernel content_kernels latency_kernels move_kernel_1
            move_kernel_2 move_kernel_4 runtime scatter_kernel)

# add_gpu_module(NAME COMPILER_COMMAND...)
function(add_gpu_module name)
  set(objects)
  foreach(source IN LISTS sources)
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}_${source}.o)
    add_custom_command(OUTPUT ${object}
      COMMAND ${ARGN} -std=c++20 -O3 -I${PROJECT_SOURCE_DIR} -MD -MF ${object}.d
              -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}.cu -o ${object}
      DEPENDS ${source}.cu
      DEPFILE ${object}.d
      COMMENT "Building ${name} object ${source}.cu"
      VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  add_library(xbench_${name} MODULE ${objects})
  set_target_properties(xbench_${name} PROPERTIES
    LINKER_LANGUAGE CXX
    CXX_VISIBILITY_PRESET hidden
    LIBRARY_OUTPUT_DIRECTORY ${XBENCH_MODULE_DIR})
  target_link_libraries(xbench_${name} PRIVATE xbench_places)
  target_link_options(xbench_${name} PRIVATE LINKER:--no-undefined)
endfunction()

# Sets OUT to the architectures that COMMAND finds on this machine, or else to
# FALLBACK.
function(detect_architectures out pattern fallback)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE text RESULT_VARIABLE failed
                  ERROR_QUIET TIMEOUT 30)
  string(REGEX MATCHALL "${pattern}" found "${text}")
  list(REMOVE_DUPLICATES found)
  list(REMOVE_ITEM found gfx000)
  if(failed OR NOT found)
    set(found ${fallback})
  endif()
  string(REPLACE "." "" found "${found}")
  set(${out} ${found} PARENT_SCOPE)
endfunction()

if(XBENCH_CUDA)
  find_package(CUDAToolkit 12.0 QUIET)
endif()
if(XBENCH_CUDA AND CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
  if(NOT architectures)
    set(architectures $ENV{CUDAARCHS})
  endif()
  if(NOT architectures OR architectures STREQUAL native)
    detect_architectures(architectures "[0-9]+\\.[0-9]" "80;90"
                         nvidia-smi --query-gpu=compute_cap --format=csv)
  endif()
  if(architectures STREQUAL all)
    # Machine code for each, and for later GPUs the newest one's PTX.
    detect_architectures(architectures "[0-9]+" ""
                         ${CUDAToolkit_NVCC_EXECUTABLE} --list-gpu-code)
    list(SORT architectures COMPARE NATURAL)
    list(POP_BACK architectures newest)
    list(TRANSFORM architectures APPEND -real)
    list(APPEND architectures ${newest})
  endif()
  # Spills are for ci/check-spills: as warnings, they could stop a strict build.
  set(flags --expt-relaxed-constexpr -Xcompiler=-fPIC,-fvisibility=hidden
            -Xcompiler=-Wall,-Wextra,-Wno-missing-field-initializers)
  foreach(architecture IN LISTS architectures)
    if(NOT architecture MATCHES "^([0-9]+[af]?)(-real|-virtual)?$")
      message(FATAL_ERROR "CMAKE_CUDA_ARCHITECTURES takes numbers such as "
                          "90 or 80-real, or all, not ${architecture}")
    endif()
    set(gencode -gencode=arch=compute_${CMAKE_MATCH_1})
    if(NOT CMAKE_MATCH_2 STREQUAL -virtual)
      list(APPEND flags ${gencode},code=sm_${CMAKE_MATCH_1})
    endif()
    if(NOT CMAKE_MATCH_2 STREQUAL -real)
      list(APPEND flags ${gencode},code=compute_${CMAKE_MATCH_1})
    endif()
  endforeach()
  if(XBENCH_WERROR)
    list(APPEND flags -Werror=all-warnings -Xcompiler=-Werror)
  endif()
  if(CMAKE_CUDA_HOST_COMPILER)
    list(APPEND flags -ccbin ${CMAKE_CUDA_HOST_COMPILER})
  endif()
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_INCLUDES ${CUDAToolkit_INCLUDE_DIRS})
  check_cxx_source_compiles("#include <cuda_runtime_api.h>
    auto* f = &cudaMemcpyBatchAsync;" XBENCH_HAS_BATCHED_COPY)
  if(XBENCH_HAS_BATCHED_COPY)
    list(APPEND flags -DXBENCH_HAS_BATCHED_COPY)
  endif()
  check_cxx_source_compiles("#include <cuda.h>
    CUmemFabricHandle handle;
    auto type = CU_MEM_HANDLE_TYPE_FABRIC;" XBENCH_HAS_CUDA_FABRIC)
  if(XBENCH_HAS_CUDA_FABRIC)
    list(APPEND flags -DXBENCH_HAS_FABRIC)
  endif()
  message(STATUS "xbench: CUDA ${CUDAToolkit_VERSION} module for ${architectures}")
  set_property(GLOBAL PROPERTY XBENCH_NVCC_COMMAND
               ${CUDAToolkit_NVCC_EXECUTABLE} ${flags})
  add_gpu_module(cuda ${CMAKE_CXX_COMPILER_LAUNCHER}
                 ${CUDAToolkit_NVCC_EXECUTABLE} ${flags})
  target_link_libraries(xbench_cuda PRIVATE CUDA::cudart_static)
elseif(XBENCH_CUDA AND NOT XBENCH_CUDA STREQUAL AUTO)
  message(FATAL_ERROR "XBENCH_CUDA is on, and no CUDA toolkit of 12.0 or later "
                      "was found; set CUDAToolkit_ROOT")
else()
  message(STATUS "xbench: no CUDA module")
endif()

if(XBENCH_HIP)
  set(rocm $ENV{ROCM_PATH} /opt/rocm)
  find_program(XBENCH_HIPCC hipcc HINTS ${rocm} PATH_SUFFIXES bin)
  find_library(XBENCH_HIP_LIBRARY amdhip64 HINTS ${rocm} PATH_SUFFIXES lib)
  find_library(XBENCH_HSA_LIBRARY hsa-runtime64 HINTS ${rocm} PATH_SUFFIXES lib)
  find_path(XBENCH_HSA_INCLUDE hsa/hsa_ext_amd.h HINTS ${rocm}
            PATH_SUFFIXES include)
endif()
if(XBENCH_HIP AND XBENCH_HIPCC AND XBENCH_HIP_LIBRARY AND XBENCH_HSA_LIBRARY
   AND XBENCH_HSA_INCLUDE)
  set(architectures ${CMAKE_HIP_ARCHITECTURES})
  if(NOT architectures)
    cmake_path(GET XBENCH_HIPCC PARENT_PATH tools)
    detect_architectures(architectures "gfx[0-9a-f][0-9a-f][0-9a-f]+" ""
                         ${tools}/rocm_agent_enumerator)
  endif()
  if(NOT architectures OR architectures STREQUAL all)
    # Asking takes seconds, so the answer is kept until the compiler changes.
    file(TIMESTAMP ${XBENCH_HIPCC} time)
    set(question "${XBENCH_HIPCC} ${time} ${architectures}")
    if(NOT XBENCH_HIPCC_ASKED STREQUAL question)
      xbench_hip_architectures(taken ${XBENCH_HIPCC} ${CMAKE_CURRENT_BINARY_DIR}
                               ${architectures})
      set(XBENCH_HIPCC_TAKES "${taken}" CACHE INTERNAL "")
      set(XBENCH_HIPCC_ASKED "${question}" CACHE INTERNAL "")
    endif()
    set(architectures ${XBENCH_HIPCC_TAKES})
  endif()
  set_property(GLOBAL PROPERTY XBENCH_HIP_ARCHITECTURES ${architectures})
  list(TRANSFORM architectures PREPEND --offload-arch= OUTPUT_VARIABLE flags)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  set(CMAKE_REQUIRED_INCLUDES ${XBENCH_HSA_INCLUDE})
  check_cxx_source_compiles("#define __HIP_PLATFORM_AMD__
    #include <hip/hip_runtime_api.h>
    hipMemFabricHandle_t handle;
    auto type = hipMemHandleTypeFabric;" XBENCH_HAS_HIP_FABRIC)
  if(XBENCH_HAS_HIP_FABRIC)
    list(APPEND flags -DXBENCH_HAS_FABRIC)
  endif()
  check_cxx_source_compiles("#define __HIP_PLATFORM_AMD__
    #include <hip/hip_runtime_api.h>
    auto kind = hipMemcpyDeviceToDeviceNoCU;" XBENCH_HAS_HIP_LOCAL_ENGINE_COPY)
  if(XBENCH_HAS_HIP_LOCAL_ENGINE_COPY)
    list(APPEND flags -DXBENCH_HAS_LOCAL_ENGINE_COPY)
  endif()
  check_cxx_source_compiles("#define __HIP_PLATFORM_AMD__
    #include <hip/hip_runtime_api.h>
    auto* f = &hipMemcpyBatchAsync;" XBENCH_HAS_HIP_BATCHED_COPY)
  if(XBENCH_HAS_HIP_BATCHED_COPY)
    list(APPEND flags -DXBENCH_HAS_BATCHED_COPY)
  endif()
  message(STATUS "xbench: HIP module for ${architectures}")
  add_gpu_module(hip ${CMAKE_COMMAND} -E env HIP_PLATFORM=amd ${XBENCH_HIPCC}
                 -x hip ${flags} -fPIC -fvisibility=hidden ${XBENCH_WARNINGS})
  check_cxx_source_compiles("#include <hsa/hsa_ext_amd.h>
    auto* f = &hsa_amd_memory_async_copy_on_engine;" XBENCH_HAS_HSA_ENGINES)
  check_cxx_source_compiles("#include <hsa/hsa_ext_amd.h>
    auto* f = &hsa_amd_portable_export_dmabuf;" XBENCH_HAS_HSA_DMABUF)
  target_sources(xbench_hip PRIVATE hsa_calls.cc)
  target_compile_definitions(xbench_hip PRIVATE
    $<$<BOOL:${XBENCH_HAS_HSA_ENGINES}>:XBENCH_HAS_HSA_ENGINES>
    $<$<BOOL:${XBENCH_HAS_HSA_DMABUF}>:XBENCH_HAS_HSA_DMABUF>)
  target_include_directories(xbench_hip SYSTEM PRIVATE ${XBENCH_HSA_INCLUDE})
  target_link_libraries(xbench_hip PRIVATE ${XBENCH_HIP_LIBRARY}
                        ${XBENCH_HSA_LIBRARY})
elseif(XBENCH_HIP AND NOT XBENCH_HIP STREQUAL AUTO)
  message(FATAL_ERROR "XBENCH_HIP is on, and hipcc, libamdhip64 or HSA was not "
                      "found; set ROCM_PATH")
else()
  message(STATUS "xbench: no HIP module")
endif()
