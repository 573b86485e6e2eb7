"""Files to and from a real GPU, by the pipeline and, where it works, by its library."""

import subprocess
import unittest

from harness import SuiteTest, command, skip_all


class OnGpu(SuiteTest):
    def test_each_way_validates_and_names_its_path(self):
        rows = self.results("--storage=.", "--benchmark_filter=FILE.*by:gpu0", "--size=4K,33M", "--iterations=1")["benchmarks"]
        self.assertGreaterEqual(len(rows), 4)
        for row in rows:
            paths = [key for key in row if key.endswith(("_direct", "_compat", "_path_unknown"))]
            self.assertEqual((bool(paths), "pinned_pipeline" in row), ("via:" in row["name"], "via:" not in row["name"]))
        self.assertEqual(list(self.folder.iterdir()), [])

    def test_nvme_passes(self):
        run = self.suite("nvme", "8M", "--iterations=1", env={"TB_STORAGE_PATHS": "tb.dat", "NUM_GPU_DEVICES": "1"})
        self.assertIn("All 2 Transfers passed", run.stdout)


if __name__ == "__main__":
    if subprocess.run(command("--require=gpu", "--benchmark_list_tests"), capture_output=True).returncode != 0:
        skip_all("this machine has no GPU")
    unittest.main()
