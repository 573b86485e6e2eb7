# The GPU modules need these rows, and no library.
add_library(xbench_places OBJECT place.cc)

# Apart, so that xbench_report speaks of transfers without needing hwloc.
add_library(xbench_vocabulary STATIC collective.cc engine.cc transfer.cc $<TARGET_OBJECTS:xbench_places>)
target_sources(xbench_vocabulary PRIVATE
  telemetry/signal.cc telemetry/telemetry.cc telemetry/wording.cc)
target_link_libraries(xbench_vocabulary PUBLIC fmt::fmt)

add_library(xbench_executors STATIC
  backends.cc
  cluster/coordinator.cc
  cluster/cluster_site.cc
  cluster/communicator.cc
  cluster/launcher.cc
  cluster/protocol.cc
  cluster/rank_server.cc
  collectives/collective_executor.cc
  collectives/connection.cc
  collectives/devices.cc
  collectives/seats.cc
  collectives/team.cc
  cpu/cpu_executor.cc
  cpu/cpu_jobs.cc
  executor.cc
  gpu/context.cc
  gpu/copy_route.cc
  gpu/devices.cc
  gpu/gpu_executor.cc
  gpu/lanes/inspector.cc
  gpu/gpu_space.cc
  gpu/gpu_rules.cc
  gpu/gpu_traffic.cc
  gpu/kernel_plan.cc
  gpu/lanes/bulk_lane.cc
  gpu/lanes/copy_lane.cc
  gpu/lanes/event_timer.cc
  gpu/lanes/gpu_jobs.cc
  gpu/lanes/host_copier.cc
  gpu/lanes/lane.cc
  gpu/lanes/lane_plan.cc
  gpu/lanes/latency_lanes.cc
  gpu/lanes/move_lane.cc
  gpu/lanes/scatter_lane.cc
  gpu/lanes/wait_report.cc
  gpu/pod.cc
  gpu/sharing.cc
  host/comm_library.cc
  host/machine.cc
  host/module.cc
  host/own_threads.cc
  host/threaded_job.cc
  host/worker.cc
  memory/buffer.cc
  memory/buffer_pool.cc
  memory/host_content.cc
  memory/host_memory.cc
  memory/host_space.cc
  memory/loops/kernels.cc
  memory/loops/kernels_portable.cc
  rdma/connections.cc
  rdma/devices.cc
  rdma/endpoint.cc
  rdma/jobs/far_end_job.cc
  rdma/jobs/nic_jobs.cc
  rdma/jobs/round_trip_job.cc
  rdma/jobs/stream_job.cc
  rdma/jobs/thread_places.cc
  rdma/jobs/window.cc
  rdma/libfabric/providers.cc
  rdma/locked_memory.cc
  rdma/nic_executor.cc
  rdma/nic_rules.cc
  rdma/nic_traffic.cc
  rdma/probe.cc
  rdma/reach/prober.cc
  rdma/reach/survey.cc
  rdma/record.cc
  rdma/registration.cc
  rdma/route.cc
  run/burn/arena.cc
  run/burn/burner.cc
  run/burn/circuit_runner.cc
  run/burn/diagnosis.cc
  run/calibration.cc
  run/hung_devices.cc
  run/local_site.cc
  run/physics.cc
  run/runner.cc
  run/sampler.cc
  run/timing.cc
  run/validator.cc
  shmem/connection.cc
  shmem/devices.cc
  shmem/environment.cc
  shmem/pe_process.cc
  shmem/shmem_executor.cc
  telemetry/amd_probe.cc
  telemetry/file_probe.cc
  telemetry/kernel_probes.cc
  telemetry/neighbour_probe.cc
  telemetry/nvml_probe.cc
  telemetry/path_parts.cc
  telemetry/probes.cc
  traffic.cc)
target_link_libraries(xbench_executors
  PUBLIC xbench_vocabulary xbench_topology Threads::Threads
  PRIVATE PkgConfig::NUMA)

# The loops are optimised in every build type: they rely on inlining.
set_source_files_properties(memory/loops/kernels_portable.cc PROPERTIES
                            COMPILE_OPTIONS -O3)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_sources(xbench_executors PRIVATE memory/loops/kernels_avx2.cc
                                          memory/loops/kernels_avx512.cc)
  set_source_files_properties(memory/loops/kernels_avx2.cc PROPERTIES
                              COMPILE_OPTIONS "-O3;-mavx2")
  set_source_files_properties(memory/loops/kernels_avx512.cc PROPERTIES
                              COMPILE_OPTIONS "-O3;-mavx512f")
endif()

add_subdirectory(cluster/module)
add_subdirectory(gpu/module)
# These two take their toolkits from the GPU modules.
add_subdirectory(collectives/module)
add_subdirectory(shmem/module)
add_subdirectory(rdma/libfabric/module)
add_subdirectory(rdma/module)
add_subdirectory(storage)
