add_library(xbench_topology STATIC
  amd_smi.cc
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

find_path(XBENCH_AMD_SMI_INCLUDE amd_smi/amdsmi.h
          HINTS $ENV{ROCM_PATH} /opt/rocm PATH_SUFFIXES include)
if(XBENCH_AMD_SMI_INCLUDE)
  set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
  try_compile(XBENCH_HAS_AMD_SMI_FABRIC
    SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/amd_smi.cc
    COMPILE_DEFINITIONS -DXBENCH_HAS_AMD_SMI_FABRIC
    CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${PROJECT_SOURCE_DIR};${XBENCH_AMD_SMI_INCLUDE}")
endif()
if(XBENCH_HAS_AMD_SMI_FABRIC)
  target_include_directories(xbench_topology SYSTEM PRIVATE
                             ${XBENCH_AMD_SMI_INCLUDE})
  set_source_files_properties(amd_smi.cc PROPERTIES
                              COMPILE_DEFINITIONS XBENCH_HAS_AMD_SMI_FABRIC)
endif()
