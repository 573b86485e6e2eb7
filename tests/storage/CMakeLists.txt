# Stands in for the module "cufile", beside a copy of the program.
add_library(file_library_double MODULE file_library_double.cc)
set_target_properties(file_library_double PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests)
# Makes a disk misbehave, in a process that takes --storage-io=threads.
add_library(disk_faults MODULE disk_faults.cc)
target_link_libraries(disk_faults PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(disk_faults PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/tests)

xbench_add_gtest(storage_test SOURCES engines_test.cc LIBRARIES xbench_test_support)
add_dependencies(storage_test xbench_storage_modules)

foreach(topic files guards)
  xbench_add_script_test(storage.${topic} ${topic}_test.py)
endforeach()
xbench_add_script_test(storage.verdict verdict_test.py)
xbench_add_script_test(storage.on_gpu on_gpu_test.py LABEL gpu)
xbench_add_script_test(storage.guest guest_test.py LABEL guest)
set_tests_properties(storage.guest PROPERTIES RUN_SERIAL TRUE)
