file(GLOB web_files CONFIGURE_DEPENDS web/*.html web/*.css web/*.js)
add_custom_command(
  OUTPUT page.cc
  COMMAND ${CMAKE_COMMAND} -DPAGE=${CMAKE_CURRENT_SOURCE_DIR}/web/index.html
          -DOUT=page.cc -P ${CMAKE_CURRENT_SOURCE_DIR}/embed_page.cmake
  DEPENDS embed_page.cmake ${web_files}
  COMMENT "Embedding the dashboard's page"
  VERBATIM)

# Building the dashboard. commands.cc belongs to the program.
add_library(xbench_page STATIC
  burn_in_data.cc curve_data.cc dashboard.cc host_data.cc host_record.cc page_files.cc
  troubles.cc ${CMAKE_CURRENT_BINARY_DIR}/page.cc)
target_link_libraries(xbench_page
  PUBLIC xbench_report_lib
  PRIVATE xbench_io fmt::fmt nlohmann_json::nlohmann_json)
xbench_optimize_lightly(xbench_page)
