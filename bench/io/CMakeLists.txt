# Files and pipes, for both programs.
add_library(xbench_io STATIC replace.cc streams.cc)
target_link_libraries(xbench_io PRIVATE fmt::fmt)
xbench_optimize_lightly(xbench_io)
