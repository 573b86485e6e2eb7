# What every target shares: language level, warnings, output folders.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(XBENCH_WERROR "Treat compiler warnings as errors" OFF)
set(XBENCH_SANITIZE "" CACHE STRING
    "Sanitizers for the host code, such as address,undefined")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(XBENCH_MODULE_DIR ${PROJECT_BINARY_DIR}/lib/xbench)

find_program(XBENCH_CCACHE ccache)
if(XBENCH_CCACHE AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # With a base folder, other checkouts of the same sources share the cache.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
      ${XBENCH_CCACHE})
endif()

# Designated initialisers leave fields at their defaults on purpose.
set(XBENCH_WARNINGS -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers)
if(XBENCH_WERROR)
  list(APPEND XBENCH_WARNINGS -Werror)
endif()
set(host_options ${XBENCH_WARNINGS})
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND
   CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  # GCC bug 105329: a false alarm inside std::string.
  list(APPEND host_options -Wno-restrict)
endif()
if(XBENCH_SANITIZE)
  list(APPEND host_options -fsanitize=${XBENCH_SANITIZE}
       -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(XBENCH_SANITIZED)
  add_link_options(-fsanitize=${XBENCH_SANITIZE})
  # Relocating the sanitizers' tables would take much of a short run.
  add_link_options($<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
endif()
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${host_options}>")
include_directories(${PROJECT_SOURCE_DIR})

# For code that is never timed: it builds in much less time at -O1.
function(xbench_optimize_lightly)
  foreach(target IN LISTS ARGN)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()
