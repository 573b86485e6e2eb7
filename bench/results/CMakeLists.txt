# The record of a result, with its reader and writers. Both programs use it.
add_library(xbench_results STATIC
  axes/axes_json.cc
  burn_in.cc
  curves/loaded.cc
  curves/scatter.cc
  cut_run.cc
  date.cc
  json_input.cc
  read_context.cc
  read_json.cc
  axes/recover_axes.cc
  result.cc
  telemetry_json.cc
  write_csv.cc
  write_json.cc)
target_link_libraries(xbench_results
  PUBLIC xbench_values
  PRIVATE xbench_io fmt::fmt nlohmann_json::nlohmann_json)
xbench_optimize_lightly(xbench_results)
