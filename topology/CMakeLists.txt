add_library(xbench_topology STATIC
  discover.cc
  gpu_links.cc
  hwloc_devices.cc
  hwloc_tree.cc
  kfd.cc
  limits.cc
  nic.cc
  nic_affinity.cc
  nic_join.cc
  nic_selection.cc
  nvml.cc
  pci.cc
  serialize.cc
  system_file.cc
  topology.cc
  trial.cc)
target_link_libraries(xbench_topology
  PUBLIC fmt::fmt ${CMAKE_DL_LIBS}
  PRIVATE PkgConfig::HWLOC $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
xbench_optimize_lightly(xbench_topology)
