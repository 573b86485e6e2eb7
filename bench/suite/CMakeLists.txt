add_library(xbench_suite_lib STATIC
  benchmark_flags.cc
  cluster_text.cc
  command_line.cc
  console_view.cc
  csv_format.cc
  health_check.cc
  json_format.cc
  launch.cc
  line_file.cc
  manual.cc
  measure.cc
  operands.cc
  output.cc
  progress.cc
  selection.cc
  signals.cc
  stress_run.cc
  suite.cc
  summary.cc
  sweep_fit.cc
  tables/collective_tables.cc
  tables/figures.cc
  tables/latency_tables.cc
  tables/outcome.cc
  tables/pair_tables.cc
  tables/preset_tables.cc
  tables/rank_tables.cc
  tables/sheet.cc
  tables/table_view.cc
  tables/test_table.cc
  tables/tuning_tables.cc
  target.cc
  text.cc
  topology_text.cc
  transfer_commands.cc
  watchdog.cc)
xbench_optimize_lightly(xbench_suite_lib)
target_link_libraries(xbench_suite_lib
  PUBLIC xbench_fixtures
  PRIVATE xbench_io xbench_report_lib xbench_version CLI11::CLI11
          nlohmann_json::nlohmann_json)

add_executable(xbench_suite main.cc)
target_link_libraries(xbench_suite PRIVATE xbench_suite_lib)
foreach(module IN ITEMS xbench_cuda xbench_hip xbench_mpi xbench_verbs)
  if(TARGET ${module})
    add_dependencies(xbench_suite ${module})
  endif()
endforeach()
