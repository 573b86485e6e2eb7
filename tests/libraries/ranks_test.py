"""Both presets on several ranks, on the doubles."""

import os
from unittest import mock

from doubles import NO_LINKS, DoubleTest
from harness import strict_json
from launcher import QUICK, hosts, main

SMALL = ("collectives", "12K", NO_LINKS, *QUICK)
SPARES_SURVIVORS = {"OMPI_MCA_orte_enable_recovery": "1"}


class Ranks(DoubleTest):
    double = "gpus=2,open_memory=on"

    def test_collectives_run_over_all_ranks_and_by_host_and_rail(self):
        run = self.measure(hosts(3, LIBRARY_LOG=self.log), *SMALL)
        self.assertEqual([name.split("/", 3)[3] for name in run.rows if "all_to_all" in name], [
            "gpus:6/bytes:12288", *(f"host:{host}/gpus:2/bytes:12288" for host in range(3)),
            *(f"rail:{rail}/gpus:3/bytes:12288" for rail in range(2))])
        self.assertEqual(len(run.rows), 36)
        self.assertFalse(any("shared_gpu" in row.get("marks", []) for row in run.rows.values()))
        self.assertEqual(len(self.logged("joined")), 18, "each communicator starts once")

    def test_ranks_of_a_host_divide_its_gpus_and_are_marked_if_they_must_share(self):
        for ranks, members, shared in ((2, ["r0-gpu0", "r1-gpu1"], False), (3, ["r0-gpu0", "r1-gpu0", "r2-gpu1"], True)):
            row, = self.measure(ranks, *SMALL, "--coll-ops=all_reduce").rows.values()
            self.assertEqual([each["executor"] for each in row["axes"]["transfers"]], members)
            self.assertEqual("shared_gpu" in row.get("marks", []), shared)

    def test_a_fault_on_one_rank_is_named_and_the_next_collective_starts_anew(self):
        for fault, words in (("flips:3", "wrong data .* destination r1-gpu1 at byte 20"),
                             ("fails:2", "NCCL's collective failed on r1-gpu0")):
            run = self.measure(hosts(2, LIBRARY_FAULT=fault), *SMALL, "--deadline=2", status=1)
            message, = run.failures.values()
            self.assertRegex(message, rf"^rank 1 \(node1\): {words}")
            self.assertEqual(len(run.rows), 29)

    def test_of_ranks_with_one_gpu_the_blocked_one_is_named_and_none_if_all_only_wait(self):
        for fault, words in (("blocks:2", r"^rank 2 \(node2\): .* where the library's call did not return"),
                             ("start_hangs:2", "^ranks 0-2 all waited in vain, so none can be blamed")):
            run = self.measure(hosts(3, LIBRARY_FAULT=fault), *SMALL, "--gpu-indices=0", "--coll-ops=all_gather",
                               "--deadline=2", status=1)
            message, = run.failures.values()
            self.assertRegex(message, words)

    @mock.patch.dict(os.environ, SPARES_SURVIVORS)
    def test_a_rank_that_stalls_or_dies_is_named_and_the_results_so_far_are_kept(self):
        launchers = {fault: self.start(hosts(2, LIBRARY_FAULT=f"{fault}:2"), *SMALL, "--deadline=2",
                                       f"--benchmark_out={fault}.json") for fault in ("stops", "dies")}
        for fault, launcher in launchers.items():
            # A launcher that spares the survivors also leaves a stopped rank behind.
            self.assertTrue(any("rank 1 (node1) does not answer" in line for line in launcher.stderr), fault)
            self.assertTrue(any("the run was cut short" in line for line in launcher.stderr), fault)
            document = strict_json((self.folder / f"{fault}.json").read_text())
            self.assertEqual([row["axes"]["operation"] for row in document["benchmarks"]], ["all_reduce"])

    def test_shmem_runs_within_and_between_ranks(self):
        run = self.measure(hosts(2), "shmem", "64K", *QUICK)
        self.assertEqual([name.split("/by")[0] for name in run.rows if name.endswith("bytes:8")], [
            f"shmem/latency/src:{a}/dst:{b}" for a, b in (("r0-gpu0", "r0-gpu1"), ("r1-gpu0", "r1-gpu1"),
                                                          ("r0-gpu0", "r1-gpu0"), ("r0-gpu1", "r1-gpu1"))])
        self.assertEqual(len(run.rows), 40)

    def test_the_rank_whose_start_crashed_is_named_once_and_other_pairs_run(self):
        ranks = hosts(3)
        ranks[2]["LIBRARY_FAULT"] = "start_crashes:1"
        run = self.measure(ranks, "shmem", "64K", "--gpu-indices=0", "--deadline=1", *QUICK, status=1)
        self.assertEqual((len(run.rows), len(run.failures)), (10, 20))
        errors = [line for line in run.stderr.splitlines() if "failed: " in line]
        self.assertEqual(len(errors), 2, run.stderr)
        for line in errors:
            self.assertRegex(line, r"rank 2 \(node2\): NVSHMEM did not start .* died \(Segmentation fault\)")


if __name__ == "__main__":
    main()
