set(version_source ${CMAKE_CURRENT_BINARY_DIR}/version.cc)
add_custom_target(xbench_version
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${version_source}
          -DVERSION=${PROJECT_VERSION} -DSOURCE_DIR=${PROJECT_SOURCE_DIR}
          -P ${PROJECT_SOURCE_DIR}/cmake/WriteVersion.cmake
  BYPRODUCTS ${version_source}
  VERBATIM)

add_library(xbench_suite_lib STATIC
  benchmark_flags.cc
  command_line.cc
  console_view.cc
  csv_format.cc
  json_format.cc
  measure.cc
  output.cc
  progress.cc
  selection.cc
  signals.cc
  suite.cc
  summary.cc
  sweep_fit.cc
  text.cc
  topology_text.cc
  ${version_source})
add_dependencies(xbench_suite_lib xbench_version)
target_link_libraries(xbench_suite_lib
  PUBLIC xbench_fixtures
  PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(xbench_suite main.cc)
target_link_libraries(xbench_suite PRIVATE xbench_suite_lib)
foreach(module IN ITEMS xbench_cuda xbench_hip xbench_verbs)
  if(TARGET ${module})
    add_dependencies(xbench_suite ${module})
  endif()
endforeach()
