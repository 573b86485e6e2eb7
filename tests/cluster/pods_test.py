"""GPUs that reach other ranks' memory, on real ranks and the GPU double."""

import re

from launcher import QUICK, RankTest, hosts, main

ACROSS = ("cmdline", "64K", "4 2 (R0G0->R0G0->R1G1) (R1G0->R1D0->R0G1) (R1G1->R0G1->N) (R0G1R1G0->R1G1->R0G0R1G1)")
POD = hosts(2, XBENCH_DOUBLE="fabric=works", TB_FORCE_SINGLE_POD=1)


class Pods(RankTest):
    double = "gpus=2"

    def test_kernels_and_copy_engines_cross_ranks(self):
        for ranks in (2, POD):
            [row] = self.measure(ranks, *ACROSS, *QUICK, "--validate=each", "--byte-offset=4").rows.values()
            self.assertEqual(len(row["transfers"]), 4)
            # On one host both ranks use the same two GPUs, and so take turns.
            self.assertEqual("host_timed" in row.get("marks", []), ranks == 2)

    def test_a_descriptor_is_taken_or_the_reason_is_given(self):
        process = self.start(2, *ACROSS, *QUICK, "--gpu-sharing=fd")
        out, err = process.communicate(timeout=100)
        if "--gpu-sharing=ipc" in err:
            self.skipTest("this system does not let one rank take another's descriptor")
        self.assertEqual(process.returncode, 0, err)
        self.assertEqual(out.count("Transfer "), 4)

    def test_the_owner_finds_what_another_rank_wrote_wrongly(self):
        run = self.measure([{"XBENCH_DOUBLE": "fault=flip_bit"}, {}],
                           "cmdline", "64K", "1 2 (R0G0->R0G0->R1G1)", *QUICK, status=1)
        [message] = run.failures.values()
        self.assertRegex(message, r"^rank 1 \(.+\): wrong data in r0-gpu0 -> r1-gpu1 by r0-gpu0: destination")

    def test_refused_fabric_handles_are_explained_and_the_rest_runs(self):
        self.assertRegex(self.launch(hosts(2), "topology").stdout,
                         "ranks 0-1: in no pod; fabric handles do not work: operation not permitted.*IMEX")
        self.assertIn("IMEX", self.launch(hosts(2), *ACROSS, status=2).stderr)
        run = self.measure(hosts(2), "podp2p", "64K", "--p2p-mode=1", *QUICK)
        self.assertEqual(len(run.rows), 8)
        self.assertRegex(run.stdout, "8 of 16 cannot run here.*IMEX")

    def test_a_stalled_fabric_service_costs_only_the_pod(self):
        ranks = [*hosts(1), {"XBENCH_HOST_NAME": "b", "XBENCH_DOUBLE": "fabric=stalls"}]
        self.assertIn("rank 1: in no pod; fabric handles do not work: the driver did not answer within 2 s",
                      self.launch(ranks, "topology", "--deadline=2").stdout)
        self.assertEqual(len(self.measure(ranks, "a2a", "64K", "--a2a-direct=0", "--deadline=2", *QUICK).rows), 1)

    def test_hosts_outside_a_pod_are_refused(self):
        self.assertIn("not in one pod", self.launch(hosts(2, XBENCH_DOUBLE="fabric=works"), *ACROSS, status=2).stderr)
        self.assertIn("only fabric handles", self.launch(POD, *ACROSS, "--gpu-sharing=ipc", status=2).stderr)
        self.assertIn("only ordinary device memory",
                      self.launch(2, "cmdline", "4K", "1 1 (R0G0->R0G0->R1M0)", status=2).stderr)

    def test_topology_points_out_the_odd_rank(self):
        ranks = hosts(4)
        ranks[2]["XBENCH_DOUBLE"] = "gpus=1,memory=1G"
        text = self.launch(ranks, "topology").stdout
        self.assertIn("The usual machine: ranks 0-1, 3 (node0, node1, node3)", text)
        self.assertRegex(text, r"Unlike it: rank 2 \(node2\)\n  gpu0 is .*1 GiB.*\n.*2 GiB.*\n  gpu1 is missing\n\n")
        self.assertIn("rank 2 (node2) has 1 GPUs", self.launch(ranks, "a2a", "--a2a-direct=0", status=2).stderr)
        listed = self.launch(ranks, "dryrun", "4K", "1 1 (N->G0->G*)").stdout
        self.assertEqual(re.findall(r"->(R\dG\d) ", listed), "R0G0 R0G1 R1G0 R1G1 R2G0 R3G0 R3G1".split())

    def routes(self, run):
        [row] = run.rows.values()
        return [each["route"] for each in row["transfers"]]

    def test_a2a_stays_within_each_rank(self):
        run = self.measure(hosts(3), "a2a", "64K", "--a2a-direct=0", *QUICK)
        self.assertEqual(self.routes(run), [f"R{r}G{g}->R{r}G{g}->R{r}G{1 - g}" for r in range(3) for g in range(2)])
        [row] = run.rows.values()
        least = min(each["bytes_per_second"] for each in row["transfers"][::2])
        self.assertRegex(run.stdout, rf"GPU 00 \S* +N/A +{least / 1e9:.2f} ")
        self.assertRegex(run.stdout, r"RTotal(.|\n)*Slowest 1: rank \d.*\nFastest 1: rank \d")

    def test_rings_and_poda2a_span_the_pod(self):
        run = self.measure(POD, "rings", "64K", *QUICK)
        self.assertEqual([route[-4:] for route in self.routes(run)], ["R0G1", "R1G0", "R1G1", "R0G0"])
        self.assertIn("R00 GPU 01 -> R01 GPU 00", run.stdout)
        self.assertEqual(len(self.routes(self.measure(POD, "poda2a", "64K", *QUICK))), 12)
        for grouping in (("--num-groups=2", "--group-stride=2"), ("--group-size=2", "--stride=2")):
            run = self.measure(POD, "poda2a", "64K", "--use-dma-exec", *grouping, *QUICK)
            self.assertEqual(self.routes(run), [f"R{r}G{g}->R{r}D{g}->R{1 - r}G{g}" for g in range(2) for r in range(2)])
            self.assertRegex(run.stdout, r"Group 1\n.*R00 GPU 01 +R01 GPU 01")

    def test_podp2p_gives_each_pair_a_row(self):
        run = self.measure(POD, "podp2p", "64K", "--parallel-lvl", *QUICK)
        self.assertEqual(len(run.rows), 16 + 6)
        rate = run.rows["podp2p/gfx/copy/src:r1-gpu1/dst:r0-gpu0/by:r1-gpu1/bytes:65536"]["bytes_per_second"]
        self.assertRegex(run.stdout, rf"R01 GPU 01 \S* +{rate / 1e9:.2f} ")

    def test_smoketest_runs_on_every_rank(self):
        arguments = ("smoketest", "--size-list=4K", "--test-list=fast")
        self.assertIn("All tests passed", self.launch(hosts(2), *arguments).stdout)
        run = self.launch([*hosts(1), {"XBENCH_HOST_NAME": "bad", "XBENCH_DOUBLE": "fault=flip_bit"}], *arguments, status=1)
        self.assertIn("FAILED", run.stdout)
        self.assertEqual(set(re.findall(r"failed: (rank .*?):", run.stderr)), {"rank 1 (bad)"})


if __name__ == "__main__":
    main()
