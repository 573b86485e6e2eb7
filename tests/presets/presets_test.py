"""Every preset on the GPU double, and planned for real machines."""

import itertools
import re
import unittest

from harness import BIN, SANITIZED
from preset_checks import PresetChecks, small
from tables import TableTest, cells, figures, smoke_marks

VERBS_DOUBLE = BIN.parent / "lib/tests/libxbench_verbs_double.so"


class OnNvidia(PresetChecks, TableTest):
    double = "gpus=8"

    def preset(self, *arguments, size=None, **variables):
        # These GPUs have no NVLink, so none are direct.
        if arguments[0] in ("a2a", "a2asweep") and not self.amd:
            variables["A2A_DIRECT"] = "0"
        # Sanitized code needs longer to collect eight GPUs' events than the check of
        # the clocks allows for such short copies.
        if arguments[0] == "smoketest" and SANITIZED:
            variables["USE_HIP_EVENTS"] = "0"
        arguments, variables = small(arguments, variables)
        return self.table(*arguments, env=variables, double=self.double)

    def refusal(self, *arguments, **variables):
        return self.suite(*arguments, env=variables, double=self.double, status=2).stderr

    def test_a2a_n(self):
        if not VERBS_DOUBLE.exists():
            self.skipTest("the verbs module was not built")
        text, (row,) = self.table("a2a_n", "16K", double=self.double + ",open_memory=on", env={
            "LD_PRELOAD": str(VERBS_DOUBLE), "XBENCH_VERBS_DOUBLE": "ib,ib", "TB_NIC_FILTER": "nic_.*",
            "ASAN_OPTIONS": "verify_asan_link_order=0"})
        self.assertA2a(text, row, clock="NIC")


class OnAmd(OnNvidia):
    amd = True
    double = "gpus=8,vendor=amd"


class Faults(TableTest):
    def test_a_failed_pair_spoils_only_its_own_average(self):
        text, _ = self.table("p2p", "4K", double="fault=flip_bit", status=1)
        self.assertEqual(cells(text, "GPU 00  ->")[-2:], ["FAILED"] * 2)
        self.assertNotIn(None, figures(text, "GPU 01  ->")[-2:])
        self.assertEqual(cells(text, "Averages (During UniDir):")[-1], "FAILED")

    def test_smoketest_marks_what_failed_and_what_was_left_out(self):
        text, _ = self.table("smoketest", double="fault=drop_peer_writes", status=1, env={
            "SIZE_LIST": "1K,16K", "SE_MAX_BYTES": "4K", "TEST_LIST": "9,11", "GFX_SE_LIST": "1"})
        self.assertEqual(smoke_marks(text), "*.F.")
        self.assertTrue(text.endswith("1 test FAILED\n"))

    def test_a_sweep_stops_at_a_failure_unless_told_to_go_on(self):
        env = {"SWEEP_SRC": "G", "SWEEP_EXE": "G", "SWEEP_DST": "G", "SWEEP_MAX": "1"}
        for goes_on, passed in (("0", 0), ("1", 4)):
            _, rows = self.table("sweep", "4K", env={**env, "CONTINUE_ON_ERROR": goes_on},
                                 double="fault=flip_bit", status=1)
            self.assertEqual(len(rows), passed)

    def test_csv_has_the_same_rows(self):
        text, _ = self.table("a2a", "4K", env={"OUTPUT_TO_CSV": "1"}, double="vendor=amd")
        self.assertIn("\nSRC\\DST,GPU 00,GPU 01,STotal,Actual\n", text)
        self.assertRegex(text, r"\nRTotal(,[0-9.]+){4}\n")


class Planned(TableTest):
    """Public topologies of real machines."""

    # GPUs and NUMA nodes.
    MACHINES = {"eas-tioga.xml": (8, 4), "epyc-corona-p2.xml": (8, 2), "nvidiaDGX2.xml": (16, 2)}

    def routes(self, machine, *arguments, **variables):
        """The routes of each test."""
        text = self.suite("dryrun", *arguments, f"--topology={self.shared('topologies/' + machine)}",
                          env=variables).stdout
        return [re.findall(r"\((\S+)", test) for test in text.split("Test ")[1:]]

    def refusal(self, machine, preset):
        return self.suite("dryrun", preset, f"--topology={self.shared('topologies/' + machine)}", status=2).stderr

    def test_each_preset_lists_unique_names(self):
        for machine, (n, nodes) in self.MACHINES.items():
            pairs = n * (n - 1)
            counts = {"a2a": 1, "a2asweep": 36, "one2all": 2**(n - 1) - 1, "schmoo": 192, "rings": 1,
                      "sweep": 1000, "rsweep": 1000, "hbm": 24 * n, "empty": 4 * n, "wallclock": n,
                      "p2p_latency": pairs, "one2all_latency": n, "a2a_latency": 1, "ring_latency": 1,
                      # A file does not say that CPUs can reach GPU memory.
                      "p2p": nodes**2 + n * (nodes + n) + nodes * (nodes - 1) // 2 + pairs // 2,
                      "scaling": 32 * (nodes + n), "bmasweep": 19 * 5, "gfxsweep": 90,
                      "smoketest": 8 * 3 + 8 * 5, "healthcheck": nodes + 7 * n + pairs}
            file = self.shared(f"topologies/{machine}")
            for preset, count in counts.items():
                with self.subTest(machine=machine, preset=preset):
                    names = self.names(preset, f"--topology={file}", env={"A2A_DIRECT": "0"})
                    self.assertEqual((len(names), len(set(names))), (count, count))
                    self.assertEqual([name for name in names
                                      if not re.fullmatch(rf"{preset}/[a-z0-9/:_-]{{1,180}}", name)], [])

    def test_gpus_behind_nvswitches_are_direct(self):
        self.assertEqual(self.routes("nvidiaDGX2.xml", "a2a"),
                         [[f"G{a}->G{a}->G{b}" for a, b in itertools.permutations(range(16), 2)]])

    def test_xgmi_is_direct_and_pcie_is_not(self):
        every = [[f"U{a}->G{a}->U{b}" for a, b in itertools.permutations(range(8), 2)]]
        self.assertEqual(self.routes("eas-tioga.xml", "a2a"), every)
        self.assertEqual(self.routes("epyc-corona-p2.xml", "a2a", A2A_DIRECT="0"), every)
        self.assertIn("set A2A_DIRECT=0", self.refusal("epyc-corona-p2.xml", "a2a"))

    def test_what_a_machine_lacks_is_named(self):
        for machine in self.MACHINES:
            self.assertIn("sm_90", self.refusal(machine, "tdmsweep"))
        self.assertIn("needs a usable NIC", self.refusal("nvidiaDGX2.xml", "a2a_n"))

    def test_a_gpus_host_memory_is_its_nearest_node(self):
        (routes,) = self.routes("eas-tioga.xml", "smoketest", TEST_LIST="1", SIZE_LIST="1K")
        self.assertEqual(routes[0], "C3->D0->G0")

    def test_eight_gpus_share_one_nic(self):
        (routes,) = self.routes("epyc-corona-p2.xml", "a2a_n")
        self.assertEqual(routes, [f"U{a}->I0.0->U{b}" for a, b in itertools.permutations(range(8), 2)])


if __name__ == "__main__":
    unittest.main()
