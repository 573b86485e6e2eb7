"""Bad usage, empty selections and planning."""

import unittest

from harness import NO_GPUS, SuiteTest


class Arguments(SuiteTest):
    def refused(self, *arguments, **options):
        run = self.suite(*arguments, status=2, **options)
        self.assertEqual(run.stdout, "")
        return run.stderr

    def test_bad_values_name_their_flag(self):
        for argument in ["--size=6", "--size=", "--size=big", "--validate=maybe",
                         "--sub-executors=0", "--byte-offset=3", "--gfx-unroll=9",
                         "--benchmark_min_time=5m", "--benchmark_repetitions=0",
                         "--benchmark_format=xml", "--benchmark_filter=*(",
                         "--benchmark_context=date=today", "--require=fpga",
                         "--benchmark_fliter=x", "--save=a.xml"]:
            with self.subTest(argument):
                self.assertIn(argument.split("=")[0], self.refused(argument))

    def test_a_bad_variable_is_named_and_a_flag_overrides_it(self):
        env = {"NUM_WARMUPS": "lots"}
        self.assertIn("NUM_WARMUPS", self.refused(env=env))
        self.assertTrue(self.names("--warmups=2", env=env))

    def test_the_last_flag_wins_and_an_empty_one_takes_no_neighbour(self):
        names = self.names("--benchmark_filter=", "--size=8K", "--size", "4K")
        self.assertTrue(any("bytes:4096/" in name for name in names))
        self.assertFalse(any("bytes:8192/" in name for name in names))

    def test_an_empty_selection_says_why(self):
        no_gpu = self.refused("--benchmark_filter=DMA/*", env=NO_GPUS)
        self.assertRegex(no_gpu, r"(?s)no GPU is usable.*CUDA.*HIP")
        self.assertIn("called NIC", self.refused("--benchmark_filter=RDMA"))
        self.assertIn("case-sensitive", self.refused("--benchmark_filter=cpu/read"))
        self.assertIn("--host-memory", self.refused("--benchmark_filter=pageable"))
        self.assertIn("no peer access", self.refused(
            "--benchmark_filter=GFX/read/src:gpu1/by:gpu0", double="peers=off"))

    def test_a_required_back_end_must_be_there(self):
        self.assertIn("--require=gpu", self.refused("--require=gpu", env=NO_GPUS))
        self.assertTrue(self.names("--require=gpu", double=""))

    def test_dma_selects_that_family_alone(self):
        names = self.names("--benchmark_filter=DMA/*", double="")
        self.assertEqual({name.split("/")[0] for name in names}, {"DMA"})
        others = self.names("--benchmark_filter=-DMA/*", double="")
        self.assertCountEqual(names + others, self.names(double=""))

    def test_no_setting_is_ignored_in_silence(self):
        run = self.suite("--benchmark_list_tests", "--benchmark_filter=CPU/", "--gfx-unroll=2")
        self.assertIn("--gfx-unroll (GFX_UNROLL) has no effect", run.stderr)
        run = self.suite("--benchmark_list_tests", "--size=4", double="")
        self.assertRegex(run.stderr, "left out.*pointer chase")
        self.assertIn("needs an AMD GPU", self.refused("--cu-mask=1", double=""))
        self.assertIn("coherent", self.refused("--host-memory=coherent", double=""))

    def test_a_saved_topology_plans_the_same_and_never_measures(self):
        live = self.suite("topology", "--save=saved.xml", double="gpus=3,peers=off")
        self.assertIn("gpu0 has no peer access to gpu2", live.stdout)
        self.assertEqual(self.names("--topology=saved.xml"),
                         self.names(double="gpus=3,peers=off"))
        self.assertIn("never measures", self.refused("--topology=saved.xml"))

    def test_topology_prints_a_real_machine(self):
        file = self.shared("topologies/nvidiaDGX2.xml")
        text = self.suite("topology", f"--topology={file}").stdout
        self.assertIn("2 NUMA nodes, 16 GPUs", text)
        self.assertIn("L1: nvlink, switched, 150.0 GB/s each way", text)

    def test_an_unwritable_output_is_refused_before_measuring(self):
        self.assertIn("cannot write", self.refused("--benchmark_out=absent/run.json"))

    def test_help_and_version(self):
        self.assertIn("--validate off|end|each", self.suite("--help").stdout)
        self.assertRegex(self.suite("--version").stdout, r"^xbench \d+\.\d+\.\d+ \(")


if __name__ == "__main__":
    unittest.main()
