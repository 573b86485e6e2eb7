add_library(xbench_suite_lib STATIC
  burn_in/burn_in_options.cc
  burn_in/burn_in_run.cc
  burn_in/burn_in_text.cc
  burn_in/ledger.cc
  burn_in/timeline.cc
  libraries/libraries.cc
  libraries/libraries_json.cc
  options/benchmark_flags.cc
  options/command_line.cc
  options/filter_limits.cc
  options/help.cc
  options/manual.cc
  options/nvbandwidth.cc
  options/operands.cc
  options/provider_checks.cc
  options/selection.cc
  output/context_json.cc
  output/line_file.cc
  output/output.cc
  output/overwrite.cc
  output/progress.cc
  output/reach_json.cc
  output/report.cc
  output/result_file.cc
  run/audit_run.cc
  run/health_check.cc
  run/launch.cc
  run/make_result.cc
  run/measure.cc
  run/signals.cc
  run/stress_run.cc
  run/telemetry_log.cc
  run/testbed.cc
  run/transfer_commands.cc
  run/watchdog.cc
  suite.cc
  tables/check_summary.cc
  tables/collective_tables.cc
  tables/grid_tables.cc
  tables/latency_tables.cc
  tables/library_tables.cc
  tables/loaded_tables.cc
  tables/matrices.cc
  tables/outcome.cc
  tables/pair_tables.cc
  tables/rank_tables.cc
  tables/rates.cc
  tables/sheet.cc
  tables/storage_table.cc
  tables/table_view.cc
  tables/test_table.cc
  views/cluster_text.cc
  views/console_view.cc
  views/network_text.cc
  views/scatter_table.cc
  views/summary.cc
  views/sweep_fit.cc
  views/text.cc
  views/topology_json.cc
  views/topology_text.cc)
xbench_optimize_lightly(xbench_suite_lib)
target_link_libraries(xbench_suite_lib
  PUBLIC xbench_fixtures xbench_results
  PRIVATE xbench_io xbench_report_lib xbench_version CLI11::CLI11
          nlohmann_json::nlohmann_json)

add_executable(xbench_suite main.cc)
target_link_libraries(xbench_suite PRIVATE xbench_suite_lib)
foreach(module IN ITEMS xbench_cuda xbench_hip xbench_mpi xbench_mpich
                        xbench_verbs xbench_libfabric xbench_storage_modules
                        xbench_nccl xbench_rccl xbench_shmem_pe)
  if(TARGET ${module})
    add_dependencies(xbench_suite ${module})
  endif()
endforeach()
