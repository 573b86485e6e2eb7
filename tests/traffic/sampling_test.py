"""How long a benchmark is sampled, and what its row says of that."""

import unittest

from harness import SuiteTest, strict_json

COPY = ("--benchmark_filter=DMA/copy/src:gpu0/dst:gpu1", "--size=8K")


class Sampling(SuiteTest):
    def row(self, *arguments):
        [row] = self.results(*COPY, *arguments, double="gpus=2")["benchmarks"]
        return row

    def test_a_steady_figure_takes_three_samples_and_records_its_precision(self):
        row = self.row()
        self.assertEqual(row["samples"], 3)
        self.assertLess(row["precision"], 1e-6)

    def test_a_length_that_the_user_sets_is_kept(self):
        one = self.row("--iterations=1")
        self.assertEqual(one["samples"], 1)
        self.assertNotIn("precision", one)
        self.assertEqual(self.row("--iterations=7")["samples"], 7)
        self.assertEqual(self.row("--benchmark_min_time=1e-9")["samples"], 1)
        timed = self.row("--benchmark_min_time=0.05")
        self.assertGreaterEqual(timed["iterations"] * timed["real_time"], 0.05e9)

    def test_each_repetition_settles_by_itself_also_after_a_warm_up(self):
        rows = self.results(*COPY, "--benchmark_repetitions=3", "--benchmark_min_warmup_time=0.02",
                            double="gpus=2")["benchmarks"]
        self.assertEqual([row.get("samples") for row in rows], [3, 3, 3, None, None, None, None])

    def test_percentiles_that_no_table_shows_leave_a_line_as_it_is(self):
        line = ("cmdline", "4K", "1 1 (C0->C0->C0)", "--percentiles=50")
        document = strict_json(self.suite(*line, "--benchmark_format=json").stdout)
        self.assertNotIn("sub-iterations", document["context"]["xbench_settings"])
        self.assertIn("no columns for --percentiles", self.suite(*line, "--benchmark_format=csv").stderr)

    def test_percentiles_of_a_pair_are_given_and_leave_its_figure_alone(self):
        plain, row = self.row(), self.row("--percentiles=99,50")
        self.assertAlmostEqual(row["real_time"], plain["real_time"], delta=1)
        self.assertAlmostEqual(row["sample_p50_ns"], row["real_time"], delta=1)
        self.assertEqual(row["units"], {"sample_p50_ns": "ns", "sample_p99_ns": "ns"})
        self.assertGreater(row["samples"], 3)
        run = self.suite(*COPY, "--percentiles=99", double="gpus=2")
        self.assertIn("sample_p99_ns=", run.stdout)
        self.assertEqual(run.stderr, "")


if __name__ == "__main__":
    unittest.main()
