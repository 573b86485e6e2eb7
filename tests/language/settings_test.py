"""TransferBench's variables, and the pages that explain them."""

import os
import re
import select
import signal
import subprocess
import unittest
from pathlib import Path

from harness import command, strict_json
from tables import TableTest, figures

COPY = ("cmdline", "4K", "1 2 (G0->G0->G1)")
DOCS = Path(__file__).parents[2] / "docs"


class Settings(TableTest):
    def changed(self, *arguments, **variables):
        self.table(*arguments, env=variables, double="vendor=amd")
        return self.document["context"]["xbench_settings"]

    def start(self, *arguments, **variables):
        process = subprocess.Popen(
            command(*arguments, double=""), env={**os.environ, **variables}, cwd=self.folder,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def test_the_reference_page_is_current(self):
        self.assertEqual(self.suite("envvars", "markdown").stdout, (DOCS / "settings.md").read_text(),
                         "run: build/bin/xbench_suite envvars markdown > docs/settings.md")

    def test_each_preset_is_documented(self):
        presets = re.findall(r"(?m)^(\w+) +\S", self.suite("presets").stdout.split("\n\n", 2)[2])
        self.assertGreaterEqual(len(presets), 22)
        page = (DOCS / "presets.md").read_text()
        self.assertEqual([name for name in presets if f"`{name}`" not in page], [])

    def test_every_variable_of_the_outside_reference_is_known(self):
        text = self.shared("TRANSFERBENCH.md").read_text()
        tables = text[text.index("## 2."):text.index("Old names still")]
        names = {name for cell in re.findall(r"(?m)^\| ([A-Z0-9_, ]+) \|", tables)
                 for name in cell.split(", ")} - {"GPU_MAX_HW_QUEUES", "HSA_ENABLE_SDMA"}
        self.assertGreater(len(names), 60)
        self.assertEqual(names - set(re.findall(r"  (\w+) = ", self.suite("envvars").stdout)), set())

    def test_junk_in_any_variable_is_an_error(self):
        page = self.suite("envvars").stdout
        typed = re.findall(r"  (\w+) = .*\(--[\w-]+=(?!FILE|PATH|NAME|TEXT|REGEX|TRANSFERS)", page)
        self.assertGreater(len(typed), 100)
        cases = [(name, "junk") for name in typed] + [
            ("GFX_UNROLL", "9"), ("BYTE_OFFSET", "2"), ("SHOW_PERCENTILES", "100"), ("MEM_TYPE", "4"),
            ("FILL_PATTERN", "ABC"), ("FILL_COMPRESS", "50,40"), ("NUM_WARMUPS", "-1")]
        for name, value in cases:
            self.assertIn(f"{name}: ", self.suite("envvars", env={name: value}, status=2).stderr)

    def test_variables_reach_the_run(self):
        for variable, value, flag, shown in (
                ("ALWAYS_VALIDATE", "-5", "validate", "off"), ("ALWAYS_VALIDATE", "0", "validate", None),
                ("ALWAYS_VALIDATE", "2", "validate", "each"), ("BYTE_OFFSET", "1K", "byte-offset", "1024"),
                ("FILL_PATTERN", "deadBEEF", "fill-pattern", "DEADBEEF"),
                ("FILL_COMPRESS", "50,0,50", "fill-compress", "50,0,50,0,0"),
                ("GFX_TEMPORAL", "3", "gfx-non-temporal", "both"), ("NUM_WARMUPS", "0", "warmups", "0")):
            with self.subTest(variable):
                self.assertEqual(self.changed(*COPY, **{variable: value}).get(flag), shown)
                self.assertEqual(self.stderr, "")

    def test_validation_is_never_at_the_end_or_always(self):
        faulty = {"double": "fault=flip_bit"}
        text, _ = self.table(*COPY, env={"ALWAYS_VALIDATE": "-1"}, **faulty)
        self.assertIn("not_validated", text)
        for mode in "01":
            self.assertEqual(self.table(*COPY, env={"ALWAYS_VALIDATE": mode}, status=1, **faulty)[1], [])

    def test_iterations_times_sub_iterations_are_run(self):
        _, (row,) = self.table(*COPY, env={"NUM_ITERATIONS": "3", "NUM_SUBITERATIONS": "5"}, double="")
        self.assertEqual(row["iterations"], 15)

    def test_a_negative_count_is_seconds(self):
        text, (row,) = self.table(*COPY, env={"NUM_ITERATIONS": "-1"}, double="")
        self.assertEqual(figures(text, "# Iters Run:"), [row["iterations"]])
        self.assertGreater(row["iterations"], 10)

    def test_zero_iterations_run_until_a_signal(self):
        process = self.start(*COPY, "--benchmark_format=json", "--interactive", NUM_ITERATIONS="0")
        self.assertIn("Enter to run", process.stderr.readline())
        process.stdin.write("\n")
        process.stdin.flush()
        self.assertEqual(select.select([process.stderr], [], [], 1)[0], [])
        process.send_signal(signal.SIGINT)
        self.assertEqual(len(strict_json(process.stdout.read())["benchmarks"]), 1)
        self.assertEqual(process.wait(), 130)

    def test_interactive_waits_for_enter(self):
        process = self.start(*COPY, USE_INTERACTIVE="1")
        for step in ("run", "validate"):
            self.assertIn(f"press Enter to {step}", process.stderr.readline())
            self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.2)
            process.stdin.write("\n")
            process.stdin.flush()
        self.assertIn("Test 1:", process.stdout.read())
        self.assertEqual(process.wait(), 0)

    def test_what_has_no_effect_gets_a_warning(self):
        for arguments, variable, value in (
                (COPY, "VALIDATE_DIRECT", "1"), (COPY, "A2A_MODE", "1"), (COPY, "TDM_BLOCK_SIZE", "64"),
                (COPY, "SAMPLING_FACTOR", "2"), (["a2a"], "P2P_MODE", "1"), (["a2asweep"], "GFX_UNROLL", "2"),
                (["a2a", "--use-dma-exec"], "NUM_SUB_EXEC", "4"), ([], "SHOW_ITERATIONS", "1"),
                ([*COPY, "--fill-compress=100"], "FILL_PATTERN", "00")):
            run = self.suite(*arguments, "--benchmark_list_tests", env={variable: value},
                             double="vendor=amd")
            self.assertIn(f"({variable}) has no effect", run.stderr)

    def test_showing_samples_leaves_a_pair_as_it_is(self):
        pair = ("--benchmark_filter=DMA/copy/src:gpu0/dst:gpu0", "--size=8K", "--iterations=2")
        for flag in ("--percentiles=50", "--show-iterations"):
            [row] = self.results(*pair, flag, double="")["benchmarks"]
            self.assertGreater(row["iterations"], 2, "each sample was a single transfer")

    def test_old_names_work(self):
        names = self.names("a2asweep", env={"NUM_CUS": "5", "UNROLLS": "1", "USE_FINE_GRAIN": "1"},
                           double="vendor=amd")
        self.assertRegex(" ".join(names), r"^\S*/memory:fine/\S*/subexecs:5/\S*$")
        run = self.suite("envvars", env={"NUM_CUS": "5", "NUM_SUB_EXECS": "6", "NIC_FILTER": "mlx.*"})
        self.assertIn("NUM_SUB_EXECS = 6 ", run.stdout)
        self.assertIn("TB_NIC_FILTER = mlx.* ", run.stdout)
        self.assertIn("NUM_CUS has no effect", run.stderr)

    def test_csv_also_serves_the_pairs(self):
        text, _ = self.table("--benchmark_filter=CPU/read", "--size=4K", env={"OUTPUT_TO_CSV": "1"})
        self.assertTrue(text.startswith("name,iterations,"))


if __name__ == "__main__":
    unittest.main()
