find_package(Boost 1.74 REQUIRED CONFIG)

# Reading and judging results. It prints nothing; check.h is its front door.
add_library(xbench_report_lib STATIC
  check.cc common_cause.cc compare.cc context_changes.cc date.cc encoding.cc
  expectations.cc files.cc history.cc json_input.cc like_pairs.cc name.cc
  ranks.cc read_context.cc read_run.cc statistics.cc steps.cc text.cc)
target_link_libraries(xbench_report_lib
  PUBLIC xbench_values
  PRIVATE xbench_io Boost::headers fmt::fmt nlohmann_json::nlohmann_json
          Threads::Threads)

file(GLOB page_files CONFIGURE_DEPENDS page/*.html page/*.css page/*.js)
add_custom_command(
  OUTPUT page.cc
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/page/index.html
          -DOUT=page.cc -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake
  DEPENDS embed_page.cmake ${page_files}
  COMMENT "Embedding the dashboard's page"
  VERBATIM)

add_executable(xbench_report
  commands.cc compare_output.cc dashboard.cc export.cc main.cc
  ${CMAKE_CURRENT_BINARY_DIR}/page.cc)
target_link_libraries(xbench_report PRIVATE
  xbench_io xbench_report_lib xbench_version CLI11::CLI11 fmt::fmt
  nlohmann_json::nlohmann_json)
xbench_optimize_lightly(xbench_report_lib xbench_report)
