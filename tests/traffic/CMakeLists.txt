foreach(topic loaded sampling scatter)
  xbench_add_script_test(traffic.${topic} ${topic}_test.py)
endforeach()
