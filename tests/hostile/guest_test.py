"""Real control groups, and a seccomp filter on four real NUMA nodes.

Run on the host, this file boots the guest and runs itself there.
"""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from confined import READ, marks, without_numa_calls
from harness import SANITIZED, SuiteTest, skip_all

GROUPS = Path("/sys/fs/cgroup")


class Guest(SuiteTest):
    @classmethod
    def setUpClass(cls):
        subprocess.run(["mount", "-t", "cgroup2", "none", GROUPS], check=True)
        (GROUPS / "cgroup.subtree_control").write_text("+cpu +cpuset +memory")

    def in_group(self, limits):
        """The limits are set on the job, and the suite runs in one of its steps."""
        job = GROUPS / self.id()
        (job / "step").mkdir(parents=True)
        for name, value in limits.items():
            (job / name).write_text(value)
        return ("sh", "-c", f'echo $$ >{job}/step/cgroup.procs && exec "$@"', "sh")

    def test_a_memory_cap_refuses_what_the_kernel_would_kill(self):
        document = self.results("--benchmark_filter=CPU/write/dst:cpu0/by:cpu0", "--size=256M,64K",
                                "--benchmark_dry_run", prefix=self.in_group({"memory.max": "128M"}), status=1)
        [failure], [row] = document["failures"], document["benchmarks"]
        self.assertRegex(failure["message"], r"needs 25\d MiB, and only \d\d MiB")
        self.assertIn("bytes:65536", row["name"])

    def test_a_cpu_set_and_a_quota_bound_the_nodes_and_threads(self):
        prefix = self.in_group({"cpuset.cpus": "2-3", "cpuset.mems": "1", "cpu.max": "100000 100000"})
        [row] = self.results("--benchmark_filter=CPU/read", "--size=4M", "--benchmark_dry_run",
                             prefix=prefix)["benchmarks"]
        self.assertEqual((row["label"], marks(row)), ("1 1 (C1->C1->N)", set()))

    def test_without_numa_calls_first_touch_serves_the_nodes_that_have_cpus(self):
        document = self.results(*READ, "--benchmark_filter=CPU/read/.*by:cpu0", prefix=without_numa_calls(), status=1)
        self.assertEqual({row["name"].split("/")[2]: marks(row) for row in document["benchmarks"]},
                         {"src:cpu0": {"placement_unverified"}, "src:cpu1": {"placement_unverified"}})
        [failure] = document["failures"]
        self.assertRegex(failure["message"], "NUMA node 3.*SYS_NICE")


def boot():
    if SANITIZED:
        skip_all("a sanitized program is too large and slow for the guest")
    here = Path(__file__).resolve()
    with tempfile.TemporaryDirectory(prefix="xbench-guest-") as scratch:
        return subprocess.run(
            [here.parents[2] / "ci/run-in-guest", "env", "XBENCH_IN_GUEST=1",
             *(f"{name}={os.environ[name]}" for name in ("XBENCH_BIN_DIR", "PYTHONPATH")),
             sys.executable, "-B", here, "-v"],
            env={**os.environ, "GUEST_SCRATCH": scratch, "GUEST_TIMEOUT": "550"}).returncode


if __name__ == "__main__":
    if "XBENCH_IN_GUEST" in os.environ:
        unittest.main()
    sys.exit(boot())
