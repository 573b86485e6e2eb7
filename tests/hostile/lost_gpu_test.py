"""A fault after which a GPU's runtime refuses every call."""

import unittest

from confined import ONCE
from harness import VERBS_DOUBLE, SuiteTest, on_verbs_double, strict_json


class LostGpu(SuiteTest):
    def run_with(self, fault, *arguments, env=None):
        """The names of the rows, and the one complaint about the fault."""
        arguments = (*ONCE, *arguments)
        run = self.suite(*arguments, "--benchmark_format=json", double=f"gpus=3,fault={fault}", env=env, status=1)
        document = strict_json(run.stdout)
        [complaint] = [line for line in run.stderr.splitlines() if " failed: " in line]
        first, *others = document["failures"]
        self.assertIn("illegal memory access", first["message"])
        self.assertGreater(len(others), 5)
        for each in others:
            self.assertRegex(each["message"], r"^not run: gpu\d was lost to an earlier fault$")
        names = [row["name"] for row in document["benchmarks"]]
        self.assertCountEqual(names + [each["name"] for each in document["failures"]],
                              self.names(*arguments, double="gpus=3", env=env))
        return names, [each["name"] for each in document["failures"]], complaint

    def test_one_gpu_is_given_up_and_the_others_run(self):
        _, failed, complaint = self.run_with("loses_gpu", "--benchmark_filter=GFX/|DMA/")
        self.assertIn("can no longer use gpu0, so", complaint)
        self.assertEqual([name for name in failed if "gpu0" not in name], [])

    def test_a_fault_that_spreads_is_reported_once_and_the_cpus_run(self):
        names, failed, complaint = self.run_with("loses_all_gpus", "--benchmark_filter=GFX/|CPU/")
        self.assertIn("can no longer use gpu0, gpu1, gpu2, so", complaint)
        self.assertEqual([name for name in failed if "gpu" not in name], [])
        self.assertTrue(any(name.startswith("CPU/") for name in names))

    @unittest.skipUnless(VERBS_DOUBLE.exists(), "the verbs module was not built")
    def test_the_nics_run_too(self):
        names, _, _ = self.run_with("loses_all_gpus", "--benchmark_filter=GFX/|NIC/write/src:cpu./dst:cpu",
                                    env=on_verbs_double("roce"))
        self.assertTrue(names and all(name.startswith("NIC/") for name in names), names)


if __name__ == "__main__":
    unittest.main()
