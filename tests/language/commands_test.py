"""Transfer files, cmdline and dryrun, and the table of a test."""

import csv
import re
import statistics
import unittest

from tables import EXAMPLE_FILE, TableTest, cells, figures, gigabytes

COPY = "1 2 (G0->G0->G1)"
CLEAN = "## Sizes in µs – é\n1 1 (G0->D0->G1)\n-2 (G0->G0->G0 1 1M) (G0->G0->N 2 2M)\n"


class Commands(TableTest):
    def file(self, content):
        (self.folder / "lines.cfg").write_bytes(
            content if isinstance(content, bytes) else content.encode())
        return "lines.cfg"

    def test_the_size_goes_before_or_after_the_line(self):
        for words in (["4K", COPY], [COPY, "4K"], ["4 KiB", *"1 2 G0 -> G0 -> G1".split()],
                      ["--size=4096", COPY], ["8", "-1 (G0->G0->G1 2 4K)"],
                      ["-1 (G0->G0->G1 2 0)", "0.00390625MB"], ["4K", "-1", "G0", "G0", "G1", 2, 0]):
            self.assertEqual(self.names("cmdline", *words, double=""),
                             ["custom/gfx/src:gpu0/dst:gpu1/by:gpu0/subexecs:2/bytes:4096/manual_time"])

    def test_bad_operands_say_why(self):
        for words, cause in ((["cmdline", "4K"], "line is missing"),
                             (["cmdline", "6", COPY], "multiple of 4"),
                             (["cmdline", "4K", "# nothing"], "no transfers"),
                             (["cmdline", "4K", COPY, "--size=8K"], "both give a size"),
                             (["p2pp"], "no command, preset or file"), ([COPY], "put cmdline before"),
                             (["."], "Is a directory"), (["/dev/zero"], "at most 16 MiB"),
                             ([self.file(COPY), "4K", "8"], "takes only a size"),
                             (["nvme"], "storage"), (["a2a", "0"], "one size"),
                             (["cmdline", COPY, "--dump-lines=absent/x"], "cannot write")):
            with self.subTest(words):
                run = self.suite(*words, status=2, double="vendor=amd")
                self.assertIn(cause, run.stderr)
                self.assertEqual(run.stdout, "")

    def test_a_file_means_the_same_however_it_was_saved(self):
        clean = self.names(self.file(CLEAN), double="")
        self.assertEqual(len(clean), 2)
        for content in (CLEAN.encode("utf-8-sig"), CLEAN.encode("utf-16"), CLEAN.encode("utf-16-be"),
                        CLEAN.replace("\n-", "\n–").encode("cp1252"), CLEAN.replace("\n", "\r\n"),
                        CLEAN.replace("\n", "\r"), CLEAN.lower().rstrip(), CLEAN.replace(" ", "\u00a0"),
                        CLEAN.replace("->", " → ").replace("\n", "\t\n\n  ")):
            self.assertEqual(self.names(self.file(content), double=""), clean, content)

    def test_the_outside_files(self):
        folder = self.shared("configs")
        clean = self.names(folder / "clean.cfg", "4M")
        same, bad = list(folder.glob("same-*.cfg")), list(folder.glob("bad-*.cfg"))
        self.assertTrue(len(clean) == 3 and same and bad)
        for file in same:
            self.assertEqual([row["name"] for row in self.table(file, "4M")[1]], clean)
        for file in bad:
            run = self.suite(file, "4M", status=2)
            self.assertRegex(run.stderr, re.escape(str(file)) + r":2:\d+: .*; .*")
            self.assertEqual(run.stdout, "")

    def test_nothing_runs_before_the_whole_file_is_checked(self):
        run = self.suite(self.file(f"{COPY}\n1 1 (G0->G0->G7)"), status=2, double="")
        self.assertEqual(run.stdout, "")
        self.assertIn("lines.cfg:2:14: there is no gpu7", run.stderr)

    def test_dryrun_lists_one_transfer_a_line(self):
        self.assertEqual(self.suite("dryrun", "1M", "1 4 (G5->G[5,6]->C0)").stdout,
                         "Transfer 0: (G5->G5->C0 4 1M)\nTransfer 1: (G5->G6->C0 4 1M)\n")
        self.assertEqual(self.suite("dryrun", self.file(COPY), "4K").stdout,
                         "Transfer 0: (G0->G0->G1 2 4K)\n")
        self.assertIn("(R1G0->R1G0->R1G1 2 256M)", self.suite("dryrun", COPY, "--ranks=2").stdout)
        self.assertIn("Transfer 1: (U1->G1->U0 8 4K)",
                      self.suite("dryrun", "a2a", "4K", double="vendor=amd").stdout)

    def test_dryrun_plans_for_another_machine(self):
        file = self.shared("topologies/nvidiaDGX2.xml")
        lines = self.suite("dryrun", "1M", "1 1 (G*->G*->G*)", f"--topology={file}").stdout
        self.assertEqual(len(lines.splitlines()), 16**3)
        self.assertIn("Transfer 17: (G0->G1->G1 1 1M)", lines)

    def test_the_table_has_the_figures_of_the_result_file(self):
        node = re.search(r"cpu(\d+)", self.names("--benchmark_filter=CPU/read")[0])[1]
        file = self.file("## First <b>\n" + EXAMPLE_FILE.replace("C0", f"C{node}") + "## Last")
        text, rows = self.table(file, "64K", double="")
        tests = re.split(r"(?m)^Test \d:\n", text)
        self.assertEqual(len(tests), 7)
        self.assertTrue(tests[0].endswith("## First <b>\n") and text.endswith("## Last\n"))
        for test, row, executor in zip(tests[1:], rows, ["GPU", "DMA", "GPU", "GPU", "CPU", "GPU"]):
            self.assertIn(f"Executor: {executor} ", test)
            transfers = row.get("transfers", [row])
            for number, each in enumerate(transfers):
                self.assertFigures(figures(test, f"Transfer {number}")[:2],
                                   [gigabytes(each), each["real_time"] / 1e6], decimals=3)
            self.assertEqual(cells(test, "Aggregate (CPU)")[4:7],
                             [str(3 << 20 if len(transfers) > 1 else 65536), "bytes", "Overhead"])
        self.assertRegex(tests[3], r"Executor: GPU 01 │ +[0-9.]+ GB/s │ +[0-9.]+ ms │ +2097152 bytes"
                                   r" │ +[0-9.]+ GB/s \(sum\)\n.*\n +Transfer 1 .*G1 -> G1:8 -> G0")

    def test_a_search_shows_only_its_best_count(self):
        text, rows = self.table("cmdline", "16K", "1 0 (G0->G0->G1)", double="")
        self.assertEqual([row["label"][:3] for row in rows], ["1 1", "1 2", "1 3", "1 4"])
        (count,) = re.findall(r"G0 -> G0:(\d) -> G1", text)
        self.assertFigures(figures(text, "Transfer 0")[:1], [gigabytes(rows[int(count) - 1])], 3)

    def test_a_ping_pong_is_a_time_and_drops_the_aggregate(self):
        text, (row,) = self.table("cmdline", "4K", "2 1 (N->G0->G1)+9(N->G1->G0) (G0->G0->G0)",
                                  double="")
        self.assertFigures(figures(text, "Transfer 0")[:1], [row["transfers"][0]["real_time"] / 1e3], 3)
        self.assertFigures(figures(text, "Transfer 1")[:1], [gigabytes(row)], 3)
        self.assertNotIn("Aggregate", text)

    def test_iterations_and_percentiles_in_csv(self):
        env = {"OUTPUT_TO_CSV": "1", "HIDE_ENV": "1", "SHOW_ITERATIONS": "1",
               "SHOW_PERCENTILES": "50,90", "NUM_ITERATIONS": "", "NUM_SUBITERATIONS": ""}
        text, (row,) = self.table(self.file(f"## Unseen\n{COPY}"), "4K", env=env, double="")
        table = list(csv.DictReader(text.splitlines(), strict=True))
        self.assertTrue(all(None not in line and None not in line.values() for line in table))
        time = {line["Row"]: float(line["ms"]) for line in table if line["ms"]}
        samples = [ms for label, ms in time.items() if label.startswith("Iter ")]
        self.assertEqual((len(samples), row["iterations"], samples), (10, 10, sorted(samples)))
        self.assertFigures(
            [time["Transfer 0"], time["StandardDev"], time["p50"], time["p90"]],
            [statistics.mean(samples), statistics.pstdev(samples), statistics.median(samples),
             statistics.quantiles(samples, n=10, method="inclusive")[8]], decimals=8)

    def test_filter_repetitions_and_a_console_file(self):
        file = self.file(f"{COPY}\n1 1 (G0->D0->G1)")
        text, rows = self.table(file, "4K", "--benchmark_filter=dma", "--benchmark_repetitions=3",
                                double="")
        self.assertEqual(re.findall(r"Test \d:", text), ["Test 2:"])
        (mean,) = (row for row in rows if row["name"].endswith("_mean"))
        self.assertFigures(figures(text, "Transfer 0")[:1], [4096 / mean["real_time"]], 3)
        run = self.suite(file, "4K", "--iterations=1", "--borders=off", "--benchmark_out=run.txt",
                         "--benchmark_out_format=console", double="")
        self.assertEqual((self.folder / "run.txt").read_text(), run.stdout)
        self.assertTrue(run.stdout.isascii())

    def test_wrong_data_is_named_and_the_rest_runs(self):
        text, rows = self.table(self.file(f"{COPY}\n1 1 (G1->G1->G0)"), "4K", status=1,
                                double="fault=flip_bit")
        self.assertIn("Test 1: test FAIL in custom/gfx/src:gpu0/dst:gpu1", text)
        self.assertIn("wrong data in gpu0 -> gpu1", self.stderr)
        self.assertEqual([row["label"] for row in rows], ["1 1 (G1->G1->G0)"])

    def test_a_dump_replays_the_run(self):
        _, rows = self.table(self.file(f"{COPY}\n1 1 (G*->D0->G0)"), "0", double="", env={
            "TB_DUMP_CFG_FILE": "dump.cfg", "SWEEP_MIN_POW2": "4", "SWEEP_MAX_POW2": "5"})
        self.assertEqual((self.folder / "dump.cfg").read_text().splitlines()[1],
                         "-1 (R0G0->R0G0->R0G1 2 32)")
        self.assertEqual(len(rows), 4)
        self.assertEqual(self.names("dump.cfg", double=""), [row["name"] for row in rows])

    def test_the_examples_in_the_help_work(self):
        examples = re.findall(r'xbench_suite (?:cmdline|dryrun) (\w*) ?"(.*)"', self.suite("help").stdout)
        self.assertEqual(len(examples), 5)
        for size, line in examples:
            self.assertIn("Transfer 0: ", self.suite("dryrun", size or "4", line, double="").stdout)


if __name__ == "__main__":
    unittest.main()
