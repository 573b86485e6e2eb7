"""The result files."""

import csv
import io
import unittest

from harness import SuiteTest, strict_json

QUICK = ("--size=256K", "--benchmark_min_time=1ms")
ONE = ("--benchmark_filter=CPU/read", *QUICK)


class Results(SuiteTest):
    def test_every_listed_benchmark_gives_a_consistent_row(self):
        document = self.results(*QUICK, double="")
        self.assertEqual(document["failures"], [])
        rows = document["benchmarks"]
        self.assertEqual([row["name"] for row in rows], self.names(*QUICK, double=""))
        for row in rows:
            self.assertEqual(row["time_unit"], "ns")
            self.assertGreater(row["real_time"], 0)
            if "/latency/" in row["name"]:
                self.assertNotIn("bytes_per_second", row)
                continue
            payload = 262144 * len(row.get("transfers", [row]))
            moved = row["bytes_per_second"] * row["real_time"] / 1e9
            self.assertAlmostEqual(moved, payload, 3, row["name"])

    def test_the_context_is_enough_to_judge_the_file(self):
        context = self.results(*ONE, "--alias-gpus=3", "--benchmark_context=rack=<7>",
                               double="")["context"]
        self.assertEqual(context["xbench_format"], "1")
        self.assertEqual(context["rack"], "<7>")
        self.assertEqual(context["xbench_settings"],
                         {"size": "256K", "alias-gpus": "3", "benchmark_min_time": "0.001s"})
        gpus = [each for each in context["xbench_devices"] if each["kind"] == "gpu"]
        self.assertEqual([gpu.get("alias_of") for gpu in gpus], [None, "gpu0", "gpu0"])
        self.assertLessEqual({"name", "pci_address", "uuid", "driver"}, set(gpus[0]))
        self.assertEqual(len(context["xbench_links"]), 6)

    def test_repetitions_give_true_aggregates(self):
        rows = self.results("--benchmark_filter=DMA/copy/src:gpu0", *QUICK,
                            "--benchmark_repetitions=3", "--benchmark_min_warmup_time=0.01",
                            "--benchmark_enable_random_interleaving", double="")["benchmarks"]
        own = [row for row in rows if row["run_name"] == rows[0]["run_name"]]
        self.assertEqual([row.get("aggregate_name") for row in own],
                         [None, None, None, "mean", "median", "stddev", "cv"])
        times = sorted(row["real_time"] for row in own[:3])
        mean, median, stddev, cv = (row["real_time"] for row in own[3:])
        self.assertAlmostEqual(mean / (sum(times) / 3), 1)
        self.assertAlmostEqual(median / times[1], 1)
        self.assertAlmostEqual(cv, stddev / mean)

    def test_aggregates_only_applies_where_it_is_asked_for(self):
        shown = self.results(*ONE, "--benchmark_repetitions=2", "--benchmark_out=run.json",
                             "--benchmark_display_aggregates_only=true")
        saved = strict_json((self.folder / "run.json").read_text())
        kinds = lambda document: {row["run_type"] for row in document["benchmarks"]}
        self.assertEqual(kinds(shown), {"aggregate"})
        self.assertEqual(kinds(saved), {"iteration", "aggregate"})

    def test_counts_are_exact_and_stay_out_of_the_name(self):
        for arguments, iterations in [(["--benchmark_min_time=7x"], 7),
                                      (["--iterations=3", "--sub-iterations=5"], 15),
                                      (["--benchmark_dry_run"], 1)]:
            row = self.results("--benchmark_filter=CPU/read", "--size=4K", *arguments)["benchmarks"][0]
            self.assertEqual(row["iterations"], iterations)
            self.assertTrue(row["name"].endswith("/bytes:4096/manual_time"))

    def test_doubtful_figures_are_marked(self):
        self.assertIn("fits_in_cache", self.results(*ONE, "--size=4K")["benchmarks"][0]["marks"])
        row = self.results("--benchmark_filter=DMA/copy/src:gpu0/dst:gpu0", *QUICK,
                           double="memory_rate=2K")["benchmarks"][0]
        self.assertEqual(row["ceiling_bytes_per_second"], 1024)
        self.assertEqual(row["marks"], ["above_ceiling"])

    def test_other_formats_and_units(self):
        run = self.suite(*ONE, "--benchmark_format=csv", "--benchmark_time_unit=us",
                         "--benchmark_out=run.txt", "--benchmark_out_format=console")
        row = next(csv.DictReader(io.StringIO(run.stdout)))
        self.assertAlmostEqual(float(row["real_time"]) * float(row["bytes_per_second"]) / 1e6, 262144, 3)
        self.assertRegex((self.folder / "run.txt").read_text(), r" us +[\d.]+ GB/s")

    def test_a_link_to_the_output_stays_a_link(self):
        (self.folder / "latest.json").symlink_to("tonight.json")
        self.suite(*ONE, "--benchmark_out=latest.json")
        self.assertTrue(strict_json((self.folder / "tonight.json").read_text())["benchmarks"])
        self.assertEqual(len(list(self.folder.iterdir())), 2)


if __name__ == "__main__":
    unittest.main()
