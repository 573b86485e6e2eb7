xbench_add_gtest(xbench_libraries_test
  SOURCES arithmetic_test.cc environment_test.cc plan_test.cc
  LIBRARIES xbench_test_support)

# Doubles of the two modules. doubles.py puts them in the modules' place.
add_library(xbench_collectives_double MODULE collectives_double.cc)
add_executable(xbench_pe_double pe_double.cc)
target_link_libraries(xbench_pe_double PRIVATE xbench_pe_main)
# It stands in front of the real libraries, by being preloaded.
add_library(xbench_libraries_shim SHARED shim.cc)
target_link_libraries(xbench_libraries_shim PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(
  xbench_collectives_double xbench_pe_double xbench_libraries_shim PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests)

xbench_add_script_test(libraries.collectives collectives_test.py)
xbench_add_script_test(libraries.shmem shmem_test.py)
xbench_add_script_test(libraries.verdict verdict_test.py)
xbench_add_script_test(libraries.ranks ranks_test.py LABEL mpi)
xbench_add_script_test(gpu.libraries on_gpu_test.py LABEL gpu)
# They run ranks as the cluster's tests do.
set_property(TEST libraries.collectives libraries.shmem libraries.ranks
                  gpu.libraries
             PROPERTY ENVIRONMENT_MODIFICATION
             PYTHONPATH=path_list_append:${PROJECT_SOURCE_DIR}/tests/cluster)
