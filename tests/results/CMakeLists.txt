xbench_add_gtest(results_test SOURCES curves_test.cc read_json_test.cc
                 LIBRARIES xbench_results)
xbench_add_gtest(round_trip_test SOURCES round_trip_test.cc
                 LIBRARIES xbench_language_properties xbench_results
                           nlohmann_json::nlohmann_json)
