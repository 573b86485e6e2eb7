add_library(xbench_executors STATIC
  buffer.cc
  buffer_pool.cc
  cluster/cluster.cc
  cluster/cluster_site.cc
  cluster/communicator.cc
  cluster/pod.cc
  cluster/protocol.cc
  cluster/reach.cc
  cluster/server.cc
  cpu/cpu_executor.cc
  cpu/cpu_job.cc
  cpu/host_content.cc
  cpu/host_memory.cc
  cpu/kernels.cc
  cpu/kernels_portable.cc
  executor.cc
  gpu/bulk_lane.cc
  gpu/context.cc
  gpu/copy_lane.cc
  gpu/gpu_executor.cc
  gpu/gpu_jobs.cc
  gpu/gpu_memory.cc
  gpu/gpu_rules.cc
  gpu/kernel_plan.cc
  gpu/lane.cc
  gpu/latency_lanes.cc
  gpu/move_lane.cc
  gpu/wait_report.cc
  machine.cc
  module.cc
  physics.cc
  rdma/connections.cc
  rdma/endpoint.cc
  rdma/locked_memory.cc
  rdma/nic_executor.cc
  rdma/nic_jobs.cc
  rdma/nic_rules.cc
  rdma/probe.cc
  rdma/record.cc
  rdma/registration.cc
  rdma/round_trip_job.cc
  rdma/route.cc
  rdma/stream_job.cc
  rdma/thread_places.cc
  rdma/window.cc
  runner.cc
  sampler.cc
  station.cc
  threaded_job.cc
  timing.cc
  transfer.cc
  validator.cc
  worker.cc)
target_link_libraries(xbench_executors
  PUBLIC xbench_topology Threads::Threads
  PRIVATE PkgConfig::NUMA)

# The loops are optimised in every build type: they rely on inlining.
set_source_files_properties(cpu/kernels_portable.cc PROPERTIES
                            COMPILE_OPTIONS -O3)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(xbench_executors PRIVATE cpu/kernels_avx2.cc
                                          cpu/kernels_avx512.cc)
  set_source_files_properties(cpu/kernels_avx2.cc PROPERTIES
                              COMPILE_OPTIONS "-O3;-mavx2")
  set_source_files_properties(cpu/kernels_avx512.cc PROPERTIES
                              COMPILE_OPTIONS "-O3;-mavx512f")
endif()

add_subdirectory(cluster/module)
add_subdirectory(gpu/module)
add_subdirectory(rdma/module)
