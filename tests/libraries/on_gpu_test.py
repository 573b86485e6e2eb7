"""NCCL and NVSHMEM themselves, with ranks that share the first GPU."""

import os
import subprocess
import unittest
from unittest import mock

from harness import BIN, command, skip_all, strict_json
from launcher import QUICK, RankTest, main

SHIM = BIN.parent / "lib/tests/libxbench_libraries_shim.so"
MODULES = BIN.parent / "lib/xbench"
FIRST_GPU = "--gpu-indices=0"


def sharing(count, fault=None, on_rank=1):
    """The ranks' variables. NCCL takes ranks on one GPU only if they pass for hosts that sockets join."""
    ranks = [{"NCCL_HOSTID": f"host{rank}", "NCCL_P2P_DISABLE": 1, "NCCL_SHM_DISABLE": 1, "NCCL_IB_DISABLE": 1,
              "NCCL_NET": "Socket", "NCCL_SOCKET_IFNAME": "lo", "NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME": "lo"}
             for rank in range(count)]
    if fault:
        ranks[on_rank].update(LD_PRELOAD=SHIM, SHIM_FAULT=fault)
    return ranks


class OnGpu(RankTest):
    def measure(self, *arguments, **options):
        run = super().measure(*arguments, **options)
        print(run.stdout + run.stderr)
        return run


@unittest.skipUnless((MODULES / "libxbench_nccl.so").exists(), "the NCCL module was not built")
class Nccl(OnGpu):
    def every_collective(self, ranks):
        run = self.measure(sharing(ranks), "collectives", FIRST_GPU, "--size=4100,4M", "--byte-offset=4", *QUICK)
        self.assertEqual(len(run.rows), 12)
        for row in run.rows.values():
            self.assertIn("shared_gpu", row["marks"])
            self.assertRegex(row["library"], r"^NCCL 2\.\d+\.\d+$")

    def test_two_ranks(self):
        self.every_collective(2)

    def test_four_ranks(self):
        self.every_collective(4)

    def faulty(self, fault, status=1):
        return self.measure(sharing(2, fault), "collectives", "1M", FIRST_GPU, "--deadline=10", *QUICK, status=status)

    def test_a_wrong_element(self):
        run = self.faulty("wrong")
        message, = run.failures.values()
        self.assertRegex(message, r"^rank 1 .* destination r1-gpu0 at byte 20: expected \w+, found 0x00000007")
        self.assertEqual(len(run.rows), 5)

    def test_a_stalled_rank(self):
        run = self.faulty("stop")
        self.assertRegex(run.stderr, r"rank 1 \(.*\) does not answer")
        self.assertEqual(len(run.rows), 1)

    def test_a_killed_rank(self):
        run = self.faulty("kill", status=137)
        self.assertRegex(run.stdout + run.stderr, "rank 1 .* signal 9")
        self.assertEqual(len(run.rows), 1)

    @mock.patch.dict(os.environ, OMPI_MCA_orte_enable_recovery="1")
    def test_a_killed_rank_whose_launcher_spares_the_others(self):
        launcher = self.start(sharing(2, "kill"), "collectives", "1M", FIRST_GPU, "--deadline=10", *QUICK)
        self.assertRegex(launcher.communicate(timeout=100)[1], r"rank 1 \(.*\) does not answer")

    def test_the_librarys_refusal_and_its_log_leave_the_json_whole(self):
        ranks = [{**each, "NCCL_HOSTID": "same", "NCCL_DEBUG": "INFO"} for each in sharing(2)]
        run = self.launch(ranks, "collectives", "1M", FIRST_GPU, "--benchmark_format=json", status=1)
        self.assertIn("NCCL INFO", run.stderr)
        self.assertIn("an NCCL_HOSTID of its own", strict_json(run.stdout)["failures"][0]["message"])


@unittest.skipUnless((MODULES / "xbench_shmem_pe").exists(), "the NVSHMEM module was not built")
class Nvshmem(OnGpu):
    def shmem(self, ranks, *arguments, **options):
        return self.measure(ranks, "shmem", FIRST_GPU, "--size=4100,64M", *QUICK, *arguments, **options)

    def test_two_ranks(self):
        run = self.shmem(sharing(2))
        self.assertEqual(len(run.rows), 14)
        for row in run.rows.values():
            self.assertEqual(row["transport"], "peer")
            self.assertIn("shared_gpu", row["marks"])

    def test_one_process(self):
        rows = self.results("shmem", "1M", "--alias-gpus=2", "--shmem-transport=peer", "--byte-offset=8", *QUICK,
                            env={"NVSHMEM_BOOTSTRAP_UID_SOCK_IFNAME": "lo"})["benchmarks"]
        self.assertEqual([row["transport"] for row in rows], ["peer"] * 10)

    def test_a_wrong_element(self):
        run = self.shmem(sharing(2, "wrong"), "--benchmark_filter=put/.*:4100", status=1)
        message, = run.failures.values()
        self.assertRegex(message, "r1-gpu0 -> r0-gpu0 by r1-gpu0: the destination at byte 20: .* found 0x00000007")

    def test_a_signal_without_its_payload(self):
        run = self.shmem(sharing(2, "early", on_rank=0), "--benchmark_filter=bytes:64/", "--deadline=10", status=1)
        self.assertRegex(run.stderr, r"wrong data in .* the answer of lap \d at byte \d+: expected")

    def test_a_process_that_stalls(self):
        run = self.shmem(sharing(2, "stop"), "--benchmark_filter=put/.*:4100", "--deadline=10", status=1)
        self.assertRegex(run.stderr, "rank 1 .*NVSHMEM's process on r1-gpu0 has stalled")
        self.assertEqual(len(run.rows), 1)

    def test_a_process_that_is_killed(self):
        run = self.shmem(sharing(2, "kill"), "--benchmark_filter=put/.*:4100", status=1)
        self.assertRegex(run.stderr, r"rank 1 .*NVSHMEM's process on r1-gpu0 died \(Killed\)")
        self.assertEqual(len(run.rows), 1)

    def test_a_start_that_fails_is_one_error(self):
        ranks = [{**each, "NVSHMEM_HCA_LIST": "no_such_nic:1"} for each in sharing(2)]
        run = self.shmem(ranks, "--shmem-transport=ibgda", status=1)
        self.assertEqual(run.stderr.count("NVSHMEM did not start"), 1)


if __name__ == "__main__":
    if subprocess.run(command("topology", "--require=gpu"), capture_output=True).returncode:
        skip_all("this machine has no GPU")
    main()
