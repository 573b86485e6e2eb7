xbench_add_gtest(executors_test
  SOURCES cpu_test.cc gpu_fault_test.cc gpu_runtime_habits_test.cc
          planning_test.cc sampling_test.cc
          timing_test.cc
  LIBRARIES xbench_test_support PkgConfig::NUMA)

# The same tests run on the GPU double and on a real GPU.
add_library(engine_tests OBJECT engine_test.cc scatter_test.cc validation_test.cc)
target_link_libraries(engine_tests PUBLIC xbench_test_support GTest::gmock)
target_compile_options(engine_tests PRIVATE -O0)
xbench_add_gtest(double_engine_test SOURCES on_double.cc LIBRARIES engine_tests
                 PREFIX double.)
xbench_add_gtest(gpu_engine_test SOURCES on_gpu.cc LIBRARIES engine_tests
                 PREFIX gpu. LABEL gpu)
