"""The collectives preset in one process, on the doubles."""

import subprocess
import unittest

from doubles import BUILT, NO_LINKS, DoubleTest
from harness import strict_json
from launcher import QUICK

SMALL = ("collectives", "12K", NO_LINKS, *QUICK)
GATHER = "collectives/all_gather/gpus:4/bytes:12288"
# Of four GPUs, by the definitions of nccl-tests.
BUS_FACTORS = {"all_reduce": 1.5, "all_gather": 0.75, "reduce_scatter": 0.75, "all_to_all": 0.75,
               "broadcast": 1, "send_recv": 1}


class Collectives(DoubleTest):
    def test_every_collective_is_validated_and_has_both_bandwidths(self):
        run = self.alone("collectives", "--size=4K,12K", NO_LINKS, *QUICK, "--validate-sources", "--byte-offset=4")
        self.assertEqual(list(run.rows), [f"collectives/{name}/gpus:4/bytes:{size}"
                                          for name in BUS_FACTORS for size in (4096, 12288)])
        for row in run.rows.values():
            self.assertEqual(row["library"], "NCCL 2.28.9")
            self.assertNotIn("ceiling_bytes_per_second", row)
            self.assertNotIn("marks", row)
            self.assertEqual(len(row["transfers"]), 4)
            seconds = row["real_time"] * {"ns": 1e-9, "us": 1e-6}[row["time_unit"]]
            self.assertAlmostEqual(row["bytes_per_second"] * seconds, row["axes"]["bytes"], places=3)
            self.assertAlmostEqual(row["bus_bytes_per_second"] / row["bytes_per_second"],
                                   BUS_FACTORS[row["axes"]["operation"]])
        self.assertEqual(len(self.logged("joined")), 4, "one communicator serves all")
        self.assertRegex(run.stdout, r"Each GPU's own time.*\n.*all_reduce.*send_recv(.*\n)+.*gpu3 ")
        self.assertIn("Verdict", run.stdout)

    def test_one_sample_takes_exactly_as_long_as_its_slowest_gpu(self):
        for row in self.alone("collectives", "12K", NO_LINKS, "--iterations=1").rows.values():
            self.assertEqual(max(each["real_time"] for each in row["transfers"]), row["real_time"])

    def test_a_label_reproduces_its_benchmark(self):
        row = self.alone(*SMALL, "--coll-ops=all_gather").rows[GATHER]
        again, = self.alone("cmdline", "12K", row["label"], *QUICK).rows.values()
        self.assertEqual(again["axes"]["transfers"], row["axes"]["transfers"])
        self.assertAlmostEqual(again["bus_bytes_per_second"] / again["bytes_per_second"], 0.75)

    def test_the_variables_in_force_are_recorded_whatever_their_bytes(self):
        (self.folder / "nccl.conf").write_text("# NCCL_NO=1\nNCCL_ALGO=Tree\nNCCL_PROTO=LL\r\n")
        run = self.alone(*SMALL, "--coll-ops=broadcast", env={
            "NCCL_CONF_FILE": "nccl.conf", "NCCL_ALGO": "Ring", "NCCL_ODD": "\udcff\x1b[2J=\"", "RCCL_NO": "1"})
        library, = run.document["context"]["xbench_libraries"]
        self.assertEqual((library["name"], library["version"]), ("NCCL", "2.28.9"))
        self.assertLessEqual({"NCCL_ALGO": "Ring", "NCCL_PROTO": "LL", "NCCL_ODD": "\ufffd\x1b[2J=\""}.items(),
                             library["variables"].items())
        self.assertFalse({"RCCL_NO", "# NCCL_NO"} & set(library["variables"]))
        self.assertRegex(run.stdout, "NCCL 2.28.9, with .*NCCL_ALGO=Ring")
        self.assertNotIn("\x1b", run.stdout)

    def test_amd_gpus_take_rccl(self):
        run = self.alone(*SMALL, double="gpus=3,open_memory=on,vendor=amd", env={"RCCL_MSCCL_ENABLE": "0"})
        self.assertEqual({row["library"] for row in run.rows.values()}, {"RCCL 2.28.9"})
        self.assertIn("RCCL_MSCCL_ENABLE", run.document["context"]["xbench_libraries"][0]["variables"])

    def test_wrong_output_is_named_and_the_rest_is_kept(self):
        for fault, words in (("flips:2", "destination gpu2 at byte 20: expected"),
                             ("swaps:1", "destination gpu1 at byte 0: expected"),
                             ("overruns:3", "destination gpu3 was overrun at byte 12288")):
            run = self.alone(*SMALL, fault=fault, status=1)
            self.assertEqual((list(run.failures), len(run.rows)), ([GATHER], 5))
            self.assertIn(words, run.failures[GATHER])
            self.assertTrue(run.document["failures"][0]["wrong_data"])

    def test_a_member_that_fails_or_stalls_is_named_and_the_communicator_is_aborted(self):
        for fault, words in (("fails:1", "failed on gpu1: ncclAllGather: internal error"),
                             ("blocks:2", "on gpu2, where the library's call did not return"),
                             ("hangs:3", "gpu3, which did not stop when NCCL was aborted")):
            self.log.unlink(missing_ok=True)
            run = self.alone(*SMALL, "--deadline=2", fault=fault, status=1)
            self.assertEqual((list(run.failures), len(run.rows)), ([GATHER], 5))
            self.assertIn(words, run.failures[GATHER])
            steps = [line.split()[0] for line in self.logged("")]
            self.assertEqual(steps[:12], ["joined"] * 4 + ["aborted"] * 4 + ["joined"] * 4)

    def test_a_start_that_fails_or_hangs_is_reported_once(self):
        for fault, words in (("start_fails:1", "the start of NCCL failed on gpu1: ncclCommInitRank"),
                             ("start_hangs:1", "the start of NCCL did not finish in time")):
            run = self.alone(*SMALL, "--deadline=1", fault=fault, status=1)
            self.assertEqual(len(run.failures), 6)
            self.assertEqual(run.stderr.count(words), 1, run.stderr)

    def test_what_cannot_be_a_collective_is_refused(self):
        for arguments, words in (
                (("collectives", "--gpu-indices=1"), "only a memcpy"),
                (("collectives", "--alias-gpus=2"), "gpu0 is a member twice"),
                (("collectives", "--coll-ops=reduce"), "all_reduce"),
                (("collectives", "--coll-groups=rail"), "only a memcpy"),
                (("collectives", "32", "--coll-ops=all_to_all"), "needs 64 bytes or more"),
                (("collectives", "--fill-pattern=00"), "inputs of its own"),
                (("cmdline", "4K", "1 1 (G0->L0@allreduce->G0)"), "only a memcpy"),
                (("cmdline", "4K", "2 1 (G0->L0@allreduce->G1) (G1->L1@allreduce->G0)"), "both on its own GPU"),
                (("cmdline", "4K", "2 1 (G0->L0@allreduce->G0) (G1->L1@broadcast->G1)"), "one collective at one size"),
                (("cmdline", "12", "2 1 (G0->L0@alltoall->G0) (G1->L1@alltoall->G1)"), "a multiple of 8")):
            self.assertIn(words, self.alone(*arguments, status=2).stderr)

    def test_with_neither_library_the_suite_starts_and_says_what_is_missing(self):
        self.use({})
        listing = self.suite("topology", double=self.double).stdout
        self.assertRegex(listing, r"collectives \(NCCL\): module not built .*install NCCL")
        self.assertRegex(listing, r"shmem \(NVSHMEM\): module not built .*install NVSHMEM")
        self.assertIn("NCCL is missing: module not built", self.alone("collectives", status=2).stderr)
        self.assertIn("NVSHMEM is missing: module not built", self.alone("shmem", status=2).stderr)
        run = self.alone("--benchmark_filter=^DMA/copy/src:gpu0/dst:gpu1", "--size=4K", *QUICK)
        self.assertEqual(len(run.rows), 1)
        self.assertNotIn("xbench_libraries", run.document["context"])

    def test_check_reads_what_the_suite_wrote(self):
        self.alone(*SMALL, "--benchmark_repetitions=2")
        check = subprocess.run([BUILT / "bin/xbench_report", "check", "--format=json", self.folder / "run.json"],
                               capture_output=True, text=True)
        self.assertEqual((check.returncode, strict_json(check.stdout)["measured"]), (0, 6), check.stdout)


if __name__ == "__main__":
    unittest.main()
