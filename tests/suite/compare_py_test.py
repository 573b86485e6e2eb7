"""Google Benchmark's own compare.py reads the result files."""

import importlib.util
import json
import subprocess
import sys
import unittest
from pathlib import Path

from harness import SuiteTest, skip_all

COMPARE = Path("/usr/share/benchmark/compare.py")


class ComparePy(SuiteTest):
    def test_two_runs_compare_row_by_row(self):
        for name in ("base.json", "new.json"):
            self.suite("--benchmark_filter=CPU/(copy|latency)", "--size=64K", "--benchmark_min_time=1ms",
                       "--benchmark_repetitions=9", f"--benchmark_out={name}")
        subprocess.run([sys.executable, "-B", COMPARE, "--dump_to_json", "diff.json", "benchmarks",
                        "base.json", "new.json"], cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        base, new, diff = (json.loads((self.folder / name).read_text())
                           for name in ("base.json", "new.json", "diff.json"))
        first = base["benchmarks"][0]
        compared = next(each for each in diff if each["name"] == first["name"])
        self.assertEqual(len(compared["measurements"]), 9)
        self.assertAlmostEqual(compared["measurements"][0]["time"],
                               new["benchmarks"][0]["real_time"] / first["real_time"] - 1)
        self.assertIn("time_pvalue", compared["utest"])


if __name__ == "__main__":
    if not COMPARE.exists() or not importlib.util.find_spec("scipy"):
        skip_all("needs libbenchmark-tools and python3-scipy")
    unittest.main()
