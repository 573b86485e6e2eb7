xbench_add_gtest(report_test
  SOURCES check_document_test.cc detection_test.cc statistics_test.cc
  LIBRARIES xbench_report_lib)

foreach(topic check compare dashboard export fleet input nightly page released
              page_curves page_fleet shared trouble verdict)
  xbench_add_script_test(report_${topic} ${topic}_test.py)
endforeach()
