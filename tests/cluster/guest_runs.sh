#!/usr/bin/env bash
# usage: guest_runs.sh BIN_FOLDER, as root in the guest of ci/run-in-guest
# Runs two ranks on soft-RoCE, and leaves NAME.out, NAME.err, NAME.json and
# NAME.status in the current folder. guest_test.py judges them.
set -u
# Each component that Open MPI need not load saves the emulator seconds.
export OMPI_MCA_btl=self,vader OMPI_MCA_pml=ob1 OMPI_MCA_osc=sm OMPI_MCA_coll=basic,self,libnbc \
  OMPI_MCA_plm=isolated OMPI_MCA_rmaps_base_oversubscribe=1 HWLOC_PLUGINS_PATH=/nonexistent
suite=("$1/xbench_suite" --iterations=2 --sub-iterations=2 --validate=each)

# ranks NAME ARGUMENT...: $second is a variable of rank 1 alone.
ranks() {
  local name=$1 start=$SECONDS
  local run=("${suite[@]}" "--benchmark_out=$name.json" "${@:2}")
  mpirun --bind-to none -np 1 env XBENCH_HOST_NAME=a "${run[@]}" : \
    -np 1 env XBENCH_HOST_NAME=b ${second:+"$second"} "${run[@]}" >"$name.out" 2>"$name.err"
  echo $? >"$name.status"
  echo "$name took $((SECONDS - start)) s"
}

ranks pairs --scope=remote --size=64K '--benchmark_filter=write|read|bytes:(8|4096)/'
ranks nicrings nicrings 64K --use-cpu-mem --use-rdma-read --num-queue-pairs=2
ranks nicp2p nicp2p 64K --use-cpu-src-mem --use-cpu-dst-mem
ranks nica2a nica2a 64K --use-cpu-mem

cat /sys/class/net/veth0/statistics/tx_bytes >line.before
ranks line cmdline 1M '2 1 (R1C0->R1I0.1->R0C1) (R0C3->R1I1.0->R1C0)' --warmups=0
cat /sys/class/net/veth0/statistics/tx_bytes >line.after

second=IB_PORT_NUMBER=2 ranks own_port --scope=remote
second=XBENCH_SHIM=crash:rxe1 LD_PRELOAD=$1/../lib/tests/libxbench_verbs_shim.so \
  ranks one_nic_less --scope=remote --size=16K --benchmark_filter=write
