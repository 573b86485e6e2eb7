find_package(Boost 1.74 REQUIRED CONFIG)

set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS
  input/references.json)
file(READ input/references.json references)
configure_file(input/references_text.cc.in references_text.cc @ONLY)

# Judging results. It prints nothing; check.h is its front door.
add_library(xbench_report_lib STATIC
  input/acceptances.cc judge/declines.cc judge/timeline.cc
  input/expectations.cc input/files.cc input/history.cc input/references.cc
  input/typed_file.cc ${CMAKE_CURRENT_BINARY_DIR}/references_text.cc
  judge/check.cc judge/compare.cc judge/context_changes.cc
  judge/figure.cc judge/inventory.cc judge/noise.cc judge/path.cc
  judge/statistics.cc judge/steps.cc
  judge/rules/all_at_once.cc judge/rules/burn_in.cc
  judge/rules/collective_links.cc judge/rules/collectives.cc
  judge/rules/devices.cc judge/rules/floors.cc
  judge/rules/like_pairs.cc judge/rules/links.cc judge/rules/references.cc
  judge/rules/between_hosts.cc judge/rules/networks.cc
  judge/diagnosis/conditions.cc judge/diagnosis/error_tally.cc
  judge/diagnosis/cause_text.cc judge/diagnosis/causes.cc
  judge/diagnosis/explain.cc judge/diagnosis/suspects.cc judge/rules/telemetry.cc
  output/check_output.cc output/finding_parts.cc output/markdown.cc text.cc

  fleet/digest.cc fleet/fleet.cc fleet/groups.cc fleet/laggards.cc fleet/norm.cc
  fleet/problems.cc fleet/ranks.cc fleet/roster.cc fleet/shortfalls.cc
  fleet/traits.cc fleet/verdict.cc input/host_names.cc input/stray_files.cc)
target_link_libraries(xbench_report_lib
  PUBLIC xbench_results
  PRIVATE xbench_io Boost::headers fmt::fmt nlohmann_json::nlohmann_json
          Threads::Threads)

add_subdirectory(page)

add_executable(xbench_report
  command_io.cc commands.cc compare_command.cc fleet_commands.cc main.cc
  output/compare_output.cc output/expect_file.cc output/export.cc
  output/fleet_output.cc output/prometheus.cc

  page/commands.cc)
target_link_libraries(xbench_report PRIVATE
  xbench_io xbench_page xbench_report_lib xbench_version CLI11::CLI11 fmt::fmt
  nlohmann_json::nlohmann_json)
xbench_optimize_lightly(xbench_report_lib xbench_report)
