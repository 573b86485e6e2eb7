"""The preset `loaded`, on the doubles of GPUs and NICs."""

import json
import os
import subprocess
import unittest

from harness import BIN, VERBS_DOUBLE, SuiteTest, on_verbs_double

DOUBLE = "gpus=2,units=132,access_time=0.01ms"


def loads_of(rows):
    return [row["axes"]["transfers"][1] for row in rows[1:]]


class Loaded(SuiteTest):
    def rows(self, pattern, *arguments, **options):
        return self.results("loaded", "1M", f"--benchmark_filter={pattern}", "--iterations=1", *arguments,
                            **{"double": DOUBLE, **options})["benchmarks"]

    def test_each_part_has_an_idle_point_and_eight_loads(self):
        names = self.names("loaded", "--loaded-parts=mhp", "--gpu-indices=0,2", double="gpus=3,units=132")
        curves = {}
        for name in names:
            curve, step = name.split("/bytes:")[0].split("/step:")
            curves.setdefault(curve, []).append(int(step))
        self.assertEqual(sorted(curve.split("/load:")[1] for curve in curves),
                         ["from_host"] * 2 + ["from_peer"] + ["local"] * 2 + ["to_host"] * 2)
        self.assertEqual(list(curves.values()), [list(range(9))] * 7)

    def test_a_gpus_memory_is_loaded_by_more_and_more_blocks(self):
        lines = self.suite("dryrun", "loaded", "--loaded-parts=m", "--gpu-indices=0", double=DOUBLE).stdout
        self.assertEqual([int(line.split()[3]) for line in lines.splitlines() if "@background" in line],
                         list(range(16, 129, 16)))

    def test_a_links_load_rises_and_each_point_has_percentiles(self):
        rows = self.rows("by:gpu0/load:from_host/step", double=DOUBLE + ",rate=1G")
        rates = [row["transfers"][1]["bytes_per_second"] for row in rows[1:]]
        self.assertEqual(rates, sorted(set(rates)))
        self.assertEqual([row.get("load_bytes_per_second") for row in rows], [None, *rates])
        self.assertEqual(loads_of(rows)[-1]["bytes"], 1 << 20)
        for row in rows:
            self.assertAlmostEqual(row["p99_ns"] / row["p50_ns"], 3, delta=0.02)
            self.assertNotIn("load_ended_early", row.get("marks", []))

    def test_each_kernel_runs_alone_and_beside_each_copy(self):
        text = self.suite("loaded", "1M", "--benchmark_filter=neighbour/by:gpu0.*(compute/bytes|compute/load:to_host)",
                          "--iterations=1", double=DOUBLE).stdout
        for engine in ("dma", "gfx", "bulk"):
            self.assertRegex(text, rf"gpu0, compute-bound +{engine}, to host +[\d.]+ +-?0\.0%")
        self.assertEqual(len(self.names("loaded", "--benchmark_filter=neighbour/by:gpu1", double=DOUBLE)), 2 * 13)

    def test_a_part_that_the_machine_lacks_is_named(self):
        self.assertIn("P two GPUs", self.suite("loaded", "--loaded-parts=p", double="gpus=1", status=2).stderr)

    def test_a_lines_table_gives_the_percentiles(self):
        text = self.suite("cmdline", "1M", "1 1 (G0->G0@timedchase->N)", "--iterations=1", double=DOUBLE).stdout
        self.assertRegex(text, r"median is \d+ ns, and its p99 \d+ ns")

    def test_a_node_keeps_a_core_for_the_chase(self):
        cores = len(os.sched_getaffinity(0))
        rows = self.rows("by:cpu.*/step:[01]/")
        self.assertIn("p50_ns", rows[0])
        self.assertEqual([load for load in loads_of(rows[:2]) if load["sub_executors"] >= cores], [])

    def test_a_nic_pair_is_loaded_by_larger_and_larger_messages(self):
        if not VERBS_DOUBLE.exists():
            self.skipTest("no verbs double")
        lines = self.suite("dryrun", "loaded", "--loaded-parts=n", env=on_verbs_double("roce,roce")).stdout.splitlines()
        self.assertEqual([line.split()[-1] for line in lines if "I0.1@background" in line],
                         ["256)", "512)", "1K)", "2K)", "4K)", "8K)", "64K)", "1M)"])
        self.assertEqual(sum("I1.0@roundtrip" in line for line in lines), 9)

    def test_compare_gates_a_point_and_its_load(self):
        self.suite("loaded", "256K", "--benchmark_filter=by:gpu0/load:to_host/step:[048]", "--iterations=1",
                   "--benchmark_repetitions=5", "--benchmark_out=base.json", double=DOUBLE)

        def compare(change):
            document = json.loads((self.folder / "base.json").read_text())
            for row in document["benchmarks"]:
                if "step:4" in row["name"] and row["run_type"] == "iteration":
                    change(row)
            (self.folder / "new.json").write_text(json.dumps(document))
            return subprocess.run([BIN / "xbench_report", "compare", "base.json", "new.json"], cwd=self.folder,
                                  capture_output=True, text=True)

        def halve_the_load(row):
            row["transfers"][1]["real_time"] *= 2
            row["transfers"][1]["bytes_per_second"] /= 2

        self.assertEqual(compare(lambda row: None).returncode, 0)
        for change in (lambda row: row.update(real_time=2 * row["real_time"]), halve_the_load,
                       lambda row: row.update(p50_ns=2 * row["p50_ns"]), lambda row: row.update(p99_ns=4 * row["p99_ns"])):
            run = compare(change)
            self.assertEqual(run.returncode, 1, run.stdout)
            self.assertIn("step:4", run.stdout)

    def test_compare_allows_what_real_runs_differ_by(self):
        self.suite("loaded", "256K", "--benchmark_filter=gpu0/(load:to_host/step:8|kernel:compute/load:local/beside:bulk)",
                   "--iterations=1", "--benchmark_out=base.json", double=DOUBLE)
        document = json.loads((self.folder / "base.json").read_text())
        chase, kernel = document["benchmarks"]
        chase["real_time"] *= 1.3
        kernel["transfers"][1]["real_time"] *= 3.4
        kernel["transfers"][1]["bytes_per_second"] /= 3.4
        (self.folder / "new.json").write_text(json.dumps(document))
        run = subprocess.run([BIN / "xbench_report", "compare", "base.json", "new.json"], cwd=self.folder,
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stdout)


if __name__ == "__main__":
    unittest.main()
