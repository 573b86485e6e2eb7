"""What containers and batch jobs take away."""

import os
import subprocess
import unittest

from confined import ONCE, READ, ConfinedTest, denying, marks, without_numa_calls
from harness import BIN, NO_GPUS, SANITIZED, strict_json


def nodes(*ids):
    """Makes hwloc see one NUMA node with each id, each with one CPU."""
    cpus = sorted(os.sched_getaffinity(0))[:len(ids)]
    if len(cpus) < len(ids):
        raise unittest.SkipTest(f"needs {len(ids)} CPUs")
    node_ids, cpu_ids = (",".join(map(str, each)) for each in (ids, cpus))
    return {"HWLOC_THISSYSTEM": "1", **NO_GPUS, "HWLOC_SYNTHETIC":
            f"pack:{len(ids)} [numa(memory=4GB indexes={node_ids})] pu:1(indexes={cpu_ids})"}


class Container(ConfinedTest):
    def test_one_node_needs_no_numa_calls(self):
        for error in ("EPERM", "ENOSYS"):
            rows = self.results(*ONCE, prefix=without_numa_calls(error), env=nodes(0), double="vendor=amd")
            self.assertEqual([row["name"] for row in rows["benchmarks"]],
                             self.names(*ONCE, env=nodes(0), double="vendor=amd"))
            self.assertFalse(any("placement_unverified" in marks(row) for row in rows["benchmarks"]))

    def test_sparse_nodes_without_numa_calls_run_and_are_marked(self):
        rows = self.results(*READ, prefix=without_numa_calls(), env=nodes(5, 250))["benchmarks"]
        self.assertCountEqual([row["name"].split("/bytes")[0] for row in rows],
                              [f"CPU/read/src:cpu{source}/by:cpu{by}" for source in (5, 250) for by in (5, 250)])
        self.assertEqual([marks(row) for row in rows], [{"placement_unverified"}] * 4)

    def test_extra_memory_beside_the_cpus_holds_buffers_and_runs_nothing(self):
        env = nodes(0)
        env["HWLOC_SYNTHETIC"] = env["HWLOC_SYNTHETIC"].replace(" indexes=0)]", ")] [numa(memory=4GB)]")
        self.assertEqual([name.split("/bytes")[0] for name in self.names(*READ, env=env)],
                         ["CPU/read/src:cpu0/by:cpu0", "CPU/read/src:cpu1/by:cpu0"])

    def test_a_node_that_refuses_its_pages_is_never_replaced(self):
        document = self.results(*READ, env=nodes(250), prefix=denying("mbind", "EINVAL"), status=1)
        self.assertEqual(document["benchmarks"], [])
        self.assertIn("cannot bind memory to NUMA node 250", document["failures"][0]["message"])

    def test_a_gpu_near_no_known_node_uses_the_first(self):
        confined = {"prefix": without_numa_calls(), "env": nodes(5, 250), "double": ""}
        [row] = self.results("cmdline", "64K", "1 1 (P1->D1->G1)", "--benchmark_dry_run", **confined)["benchmarks"]
        self.assertEqual(row["label"], "1 1 (C5->D1->G1)")
        self.assertNotRegex(self.suite("topology", **confined).stdout, r"cpu(-1|0)\b")

    def test_one_allowed_cpu_gets_one_thread_and_serves_every_benchmark(self):
        prefix = ("taskset", "-c", str(max(os.sched_getaffinity(0))))
        rows = self.results(*ONCE, prefix=prefix, double="")["benchmarks"]
        self.assertEqual([row["name"] for row in rows], self.names(*ONCE, prefix=prefix, double=""))
        self.assertEqual({row["label"][:4] for row in rows if row["name"].startswith("CPU/read")}, {"1 1 "})

    def test_threads_that_wait_for_a_cpu_mark_their_figure(self):
        [row] = self.results("--benchmark_filter=CPU/read", "--size=64M", "--sub-executors=4",
                             prefix=("taskset", "-c", str(max(os.sched_getaffinity(0)))), env=NO_GPUS)["benchmarks"][:1]
        self.assertIn("cpu_contended", row["marks"])

    @unittest.skipIf(SANITIZED, "a sanitizer reserves terabytes of addresses")
    def test_an_address_space_limit_fails_only_the_large_size(self):
        document = self.results("--benchmark_filter=CPU/write", "--size=3G,64K", "--sub-executors=1",
                                prefix=("prlimit", f"--as={2 << 30}"), env=NO_GPUS, status=1)
        self.assertEqual({row["name"].split("/")[-2] for row in document["benchmarks"]}, {"bytes:65536"})
        self.assertIn("use a smaller --size", document["failures"][0]["message"])

    def test_a_kernel_without_huge_pages(self):
        rows = self.results("--benchmark_filter=CPU/copy", "--size=4M", "--benchmark_dry_run",
                            prefix=denying("madvise", "EINVAL"), env=NO_GPUS)["benchmarks"]
        self.assertEqual(marks(rows[0]), set())

    def test_a_plain_user_with_no_home_and_no_locked_memory(self):
        run = self.as_plain_user(*ONCE, "--benchmark_format=json")
        self.assertEqual(run.returncode, 0, run.stderr)
        self.assertLessEqual({"memcpy", "copy", "read", "write", "sum"},
                             {row["name"].split("/")[1] for row in strict_json(run.stdout)["benchmarks"]})

    def test_a_decimal_comma_changes_nothing(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.folder / "de_DE"], check=True)
        german = {"LOCPATH": str(self.folder), "LC_ALL": "de_DE"}
        self.assertEqual(subprocess.check_output(["locale", "decimal_point"], env=german), b",\n")
        sizes = ("--size=1.5M", "--benchmark_filter=CPU/read", "--benchmark_min_time=0.001", "--deadline=30.5")
        self.assertRegex(self.suite(*sizes, "--benchmark_out=run.json", env=german).stdout,
                         r"(?s)--deadline=30\.5.*bytes:1572864/manual_time +\d+\.\d+ .s +\d+\.\d+ GB/s")
        self.assertIsInstance(strict_json((self.folder / "run.json").read_text())["benchmarks"][0]["real_time"], float)
        lines = self.suite(*sizes, "--benchmark_format=csv", env=german).stdout.splitlines()
        self.assertEqual(lines[-1].count(","), next(line for line in lines if line.startswith("name,")).count(","))

        def outputs(env):
            self.suite("topology", "--save=saved.xml", double="memory_rate=1.5G", env=env)
            return [self.suite("topology", "--topology=saved.xml", env=env).stdout,
                    *(self.report(*words, env=env) for words in (
                        ("compare", "run.json", "run.json", "--threshold=7.5"),
                        ("export", "run.json", "--format=prometheus")))]

        self.assertEqual(outputs(german), outputs({"LC_ALL": "C"}))

    def report(self, *arguments, env):
        return subprocess.check_output([BIN / "xbench_report", *arguments], cwd=self.folder, env=env)


if __name__ == "__main__":
    unittest.main()
