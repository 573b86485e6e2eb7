foreach(topic container guest lost_gpu output xml)
  xbench_add_script_test(hostile.${topic} ${topic}_test.py)
endforeach()
