xbench_add_gtest(presets_test SOURCES generators_test.cc
                 LIBRARIES xbench_language_properties)
