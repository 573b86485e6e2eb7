"""What people see."""

import os
import pty
import re
import subprocess
import unittest

from harness import SuiteTest, command, strict_json


class Console(SuiteTest):
    def test_lines_and_matrix_show_the_files_figures_in_decimal_units(self):
        text = self.suite("--benchmark_filter=DMA/copy", "--size=256K", "--benchmark_out=run.json",
                          double="memory_rate=1T").stdout
        rows = strict_json((self.folder / "run.json").read_text())["benchmarks"]
        lines = text.split("DMA/copy, 256K (GB/s)\n")[1].split("\n\n")[0].splitlines()
        columns = lines[0].split()[3:]
        matrix = {line.split()[0]: dict(zip(columns, line.split()[1:])) for line in lines[1:]}
        for row in rows:
            source, destination = re.search(r"src:(\w+)/dst:(\w+)", row["name"]).groups()
            shown, share = re.search(re.escape(row["name"]) + r".* (\S+) GB/s *(\d+%)?", text).groups()
            self.assertAlmostEqual(float(shown) * 1e9 / row["bytes_per_second"], 1, delta=0.01)
            self.assertEqual(matrix[source][destination], shown)
            self.assertEqual(share is not None, source == destination)
        self.assertNotIn("\033", text)

    def test_a_sweep_ends_with_its_fit(self):
        text = self.suite("--benchmark_filter=GFX/bulk/src:gpu0/dst:gpu0", "--size=4..4M:32",
                          "--benchmark_min_time=1ms", "--benchmark_out=run.json", double="").stdout
        rows = strict_json((self.folder / "run.json").read_text())["benchmarks"]
        latency, unit, peak, half = re.search(
            r"Latency +Peak GB/s +Half the peak at\n"
            r" +GFX/bulk/src:gpu0/dst:gpu0/by:gpu0 +([\d.]+) (.?s) +(\S+) +(.+)", text).groups()
        least, most = rows[0]["real_time"], rows[-1]["real_time"]
        self.assertAlmostEqual(float(latency) * {"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9}[unit] / least, 1, delta=0.05)
        # A busy machine may have slowed the smallest size so much that no peak fits.
        if most - least < most / 2:
            self.assertEqual(peak, "-")
        else:
            self.assertAlmostEqual(float(peak) * (most - least) / (4 << 20), 1, delta=0.05)
            self.assertRegex(half, r"^[\d.]+ \w*B")
        self.assertEqual(text.count("from \\ to"), 1)

    def test_aliases_and_both_directions_are_plain_to_see(self):
        text = self.suite("--benchmark_filter=DMA/bidir/src:gpu0", "--size=256K",
                          "--alias-gpus=2", double="gpus=1").stdout
        self.assertIn("2 GPUs (ALIASES of one", text)
        self.assertRegex(text, r"GB/s +[\d.]+ and [\d.]+ GB/s")

    def test_progress_shows_on_a_terminal_only(self):
        arguments = ("--benchmark_filter=CPU/", "--size=64K", "--benchmark_min_time=1ms")
        self.assertEqual(self.suite(*arguments).stderr, "")
        leader, follower = pty.openpty()
        with subprocess.Popen(command(*arguments), stdout=subprocess.DEVNULL, stderr=follower):
            os.close(follower)
            seen = b""
            with open(leader, "rb", buffering=0) as terminal:
                try:
                    while chunk := terminal.read(4096):
                        seen += chunk
                except OSError:
                    pass  # The suite has closed the terminal.
        self.assertRegex(seen.decode(), r"\[3/\d+, \d+:\d\d left\] CPU/")


if __name__ == "__main__":
    unittest.main()
