foreach(topic container driver lost_gpu no_code output pipes soak xml)
  xbench_add_script_test(hostile.${topic} ${topic}_test.py)
endforeach()
xbench_add_script_test(hostile.guest guest_test.py LABEL guest)
set_tests_properties(hostile.guest PROPERTIES RUN_SERIAL TRUE)

set_property(TEST hostile.no_code APPEND PROPERTY ENVIRONMENT
  XBENCH_NVCC=$<$<TARGET_EXISTS:xbench_cuda>:${CUDAToolkit_NVCC_EXECUTABLE}>
  XBENCH_HIPCC=$<$<TARGET_EXISTS:xbench_hip>:${XBENCH_HIPCC}>)
