"""The shmem preset in one process, on the doubles."""

import unittest

from doubles import DoubleTest
from harness import VERBS_DOUBLE, on_verbs_double
from launcher import QUICK

SMALL = ("shmem", "64K", *QUICK)
ENDS = "src:gpu0/dst:gpu1/by:gpu0"
GET = "shmem/get/src:gpu0/dst:gpu1/by:gpu1/bytes:65536"


class Shmem(DoubleTest):
    double = "gpus=2,open_memory=on"

    def test_every_benchmark_runs_on_one_start_for_each_pair(self):
        run = self.alone(*SMALL, "--validate-sources", "--byte-offset=8", double="gpus=3,open_memory=on")
        self.assertEqual(len(run.rows), 30)
        self.assertEqual(list(run.rows)[:3] + list(run.rows)[6:10], [
            f"shmem/put/{ENDS}/bytes:65536", GET, f"shmem/put_rate/{ENDS}/message:8/bytes:1048576",
            *(f"shmem/latency/{ENDS}/bytes:{size}" for size in (8, 64, 512, 4096))])
        for name, row in run.rows.items():
            self.assertEqual((row["library"], row["transport"]), ("NVSHMEM 3.4.5", "peer"))
            self.assertEqual("bytes_per_second" in row, "latency" not in name)
            self.assertEqual(row.get("messages_per_second"), row["bytes_per_second"] / 8 if "rate" in name else None)
            self.assertNotIn("marks", row)
        self.assertEqual(len(self.logged("started")), 6)
        self.assertRegex(run.stdout, r"GPU 01 -> GPU 02 +peer")

    def test_labels_reproduce_their_benchmarks(self):
        for row in list(self.alone(*SMALL).rows.values())[::3]:
            again, = self.alone("cmdline", row["axes"]["bytes"], row["label"], *QUICK).rows.values()
            self.assertEqual(again["axes"]["transfers"], row["axes"]["transfers"])

    def test_the_row_says_which_transport_ran_and_none_is_replaced(self):
        put = "--benchmark_filter=put/src:gpu0"
        for transport in ("peer", "ibrc", "ibdevx", "ibgda", "ucx", "libfabric"):
            row = self.alone(*SMALL, put, f"--shmem-transport={transport}").rows[
                f"shmem/put/{ENDS}/transport:{transport}/bytes:65536"]
            self.assertEqual(row["transport"], transport)
        row, = self.alone(*SMALL, put, fault="says_nothing:0").rows.values()
        self.assertEqual(row["transport"], "unknown")
        run = self.alone(*SMALL, put, "--shmem-transport=ibgda", fault="falls_back:0", status=1)
        self.assertIn("it took the transport peer, and not ibgda", run.stderr)

    def test_aliases_are_marked(self):
        for row in self.alone(*SMALL, "--alias-gpus=2").rows.values():
            self.assertIn("shared_gpu", row["marks"])

    def test_wrong_data_is_named(self):
        for fault, count, words in (("drops:1", 3, "gpu0 -> gpu1 by gpu1: the destination at byte 65532: expected"),
                                    ("overruns:1", 3, "the destination was overrun at byte 65536"),
                                    ("stale_lap:0", 4, "the payload of lap 3 at byte 0: expected"),
                                    ("stale_lap:1", 4, "the answer of lap 3 at byte 0: expected")):
            run = self.alone(*SMALL, fault=fault, status=1)
            self.assertEqual((len(run.failures), len(run.rows)), (count, 10 - count))
            self.assertIn(words, next(iter(run.failures.values())))
            self.assertTrue(all(each["wrong_data"] for each in run.document["failures"]))

    def test_a_process_that_dies_or_stalls_is_named_and_the_rest_is_kept(self):
        for fault, words in (("dies:1", "NVSHMEM's process on gpu1 died (Killed)"),
                             ("stops:1", "NVSHMEM's process on gpu1 has stalled")):
            run = self.alone(*SMALL, "--deadline=1", fault=fault, status=1)
            self.assertEqual((list(run.failures), len(run.rows)), ([GET], 9))
            self.assertIn(words, run.failures[GET])

    def test_the_wait_for_a_signal_is_bounded(self):
        run = self.alone(*SMALL, "--deadline=1", "--benchmark_filter=bytes:8/", fault="loses_signal:1", status=1)
        self.assertRegex(run.stderr, "waited in vain for the signal of lap [34]")

    def test_a_start_that_crashes_or_exits_is_one_error(self):
        for fault, words in (("start_crashes:1", "gpu1 died (Segmentation fault); it said: ibgda.cpp:1393: INIT2RTR"),
                             ("start_exits:0", "gpu0 exited with status 255")):
            run = self.alone(*SMALL, fault=fault, status=1)
            self.assertEqual(len(run.failures), 10)
            self.assertEqual(run.stderr.count("NVSHMEM did not start between gpu0 and gpu1"), 1, run.stderr)
            self.assertIn(words, run.stderr)

    def test_a_crashed_start_keeps_the_other_results(self):
        (self.folder / "lines.cfg").write_text("1 1 (G0->D0->G1)\n1 1 (G0->V0->G1)\n1 1 (G1->D1->G0)\n")
        run = self.alone("lines.cfg", "64K", *QUICK, fault="start_crashes:0", status=1)
        self.assertEqual((len(run.rows), len(run.failures)), (2, 1))

    @unittest.skipUnless(VERBS_DOUBLE.exists(), "the verbs double was not built")
    def test_a_traffic_class_never_reaches_infiniband_without_a_grh(self):
        settings = ("--nic-traffic-class=104", "--nic-service-level=3", "--benchmark_filter=put/src:gpu0")
        run = self.alone(*SMALL, *settings, "--shmem-transport=ibgda", env=on_verbs_double("ib"))
        self.assertIn("--nic-traffic-class is withheld from NVSHMEM's ibgda transport", run.stderr)
        self.assertEqual(self.logged("started"), ["started with class 0 and level 3"] * 2)
        self.log.unlink()
        run = self.alone(*SMALL, *settings, "--shmem-transport=ibrc", env=on_verbs_double("roce"))
        self.assertNotRegex(run.stderr, "traffic-class|service-level")
        self.assertEqual(self.logged("started"), ["started with class 104 and level 3"] * 2)

    def test_what_nvshmem_cannot_do_is_refused(self):
        for arguments, words in ((("shmem", "--gpu-indices=0"), "nothing to measure"),
                                 (("shmem", "--shmem-transport=tcp"), "ibgda"),
                                 (("cmdline", "4K", "1 1 (G0->V1->G1)"), "the source's GPU executes a put"),
                                 (("cmdline", "4K", "1 1 (C0->V0->G1)"), "cannot use cpu0"),
                                 (("cmdline", "12", "1 1 (G0->V0@messages->G1)"), "multiples of 8"),
                                 (("cmdline", "8", "1 1 (G0->V1@get@roundtrip->G1)"), "only a plain put")):
            self.assertIn(words, self.alone(*arguments, status=2).stderr)
        self.assertIn("only on NVIDIA's GPUs", self.alone("shmem", double="vendor=amd", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
