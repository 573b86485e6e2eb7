# Helpers that register tests with CTest.

find_package(GTest REQUIRED)
include(GoogleTest)

# Debian's SciPy, which compare.py needs, belongs to the system's interpreter.
find_program(XBENCH_PYTHON python3 HINTS /usr/bin REQUIRED)

set(XBENCH_SHARED_DIR ${PROJECT_SOURCE_DIR}/../shared CACHE PATH
    "Optional folder of outside test data (topologies/, configs/)")

# xbench_add_gtest(NAME SOURCES file... LIBRARIES target... [LABEL label]
#                  [PREFIX text])
function(xbench_add_gtest name)
  cmake_parse_arguments(ARG "" "LABEL;PREFIX" "SOURCES;LIBRARIES" ${ARGN})
  if(NOT ARG_LABEL)
    set(ARG_LABEL host)
  endif()
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock
                        GTest::gtest_main)
  # Optimising test bodies doubles their build time and gains nothing.
  target_compile_options(${name} PRIVATE -O0)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES TEST_PREFIX "${ARG_PREFIX}"
    PROPERTIES LABELS ${ARG_LABEL} TIMEOUT 300
               ENVIRONMENT XBENCH_SHARED_DIR=${XBENCH_SHARED_DIR})
endfunction()

# xbench_add_script_test(NAME SCRIPT [LABEL label] [TIMEOUT seconds])
# Runs a Python unittest file against the programs in XBENCH_BIN_DIR. The
# script exits with 77 when this machine cannot run it.
function(xbench_add_script_test name script)
  cmake_parse_arguments(ARG "" "LABEL;TIMEOUT" "" ${ARGN})
  if(NOT ARG_LABEL)
    set(ARG_LABEL host)
  endif()
  if(NOT ARG_TIMEOUT)
    set(ARG_TIMEOUT 600)
  endif()
  add_test(NAME ${name}
           COMMAND ${XBENCH_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} -v)
  set(environment XBENCH_BIN_DIR=${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                  XBENCH_SHARED_DIR=${XBENCH_SHARED_DIR}
                  XBENCH_SANITIZE=${XBENCH_SANITIZE}
                  PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/support)
  set_tests_properties(${name} PROPERTIES LABELS "${ARG_LABEL};script"
    TIMEOUT ${ARG_TIMEOUT} SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endfunction()
