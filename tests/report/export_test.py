"""xbench_report export, read back as each consumer would."""

import csv
import io
import json
import shutil
import subprocess
import unittest
from xml.etree import ElementTree

from synthetic import HOSTILE, ReportTest, document, main, rows

SHOWN = HOSTILE.replace("\x1b", "\\x1b").replace("\n", "\\n")
RUN = document(
    rows("DMA/copy", [1000, 2000, 4000], 100000, ceiling_bytes_per_second=63e9,
         label="1 1 (C0->D0->G0)", marks=["host_timed"]),
    rows("CPU/latency", [80], 0), rows(HOSTILE, [5], label=" -2 (G0->G0->G1)"),
    [{"name": "absent", "skipped": True, "skip_message": "no NIC"}],
    failures=[("GFX/copy", HOSTILE + "\uffff")], host="@node")


class Export(ReportTest):
    def export(self, form, *options, status=0):
        return self.report("export", self.write("run.json", RUN), f"--format={form}",
                           *options, status=status)

    def test_csv(self):
        table = list(csv.DictReader(io.StringIO(self.export("csv").stdout)))
        self.assertEqual([row["status"] for row in table],
                         ["ok", "ok", "ok", "failed", "skipped"])
        self.assertEqual([table[0][key] for key in (
            "repetitions", "real_time_ns", "bytes_per_second", "ceiling_bytes_per_second",
            "marks", "label")],
            ["3", "2000", "50000000000", "63000000000", "host_timed", "1 1 (C0->D0->G0)"])
        self.assertEqual(table[1]["bytes_per_second"], "")
        self.assertEqual(table[2]["name"], "'" + SHOWN)
        for row in table:
            self.assertEqual(row["date"], "2026-01-01T02:00:00+00:00")
            for cell in row.values():
                self.assertNotRegex(cell, r"^\s*[=+\-@]")

    def test_prometheus(self):
        lines = self.export("prometheus").stdout.split("\n")
        for line in ['xbench_bandwidth_bytes_per_second{name="DMA/copy"} 50000000000',
                     'xbench_time_seconds{name="CPU/latency"} 8e-08',
                     'xbench_failed{name="GFX/copy"} 1', 'xbench_failed{name="DMA/copy"} 0',
                     "xbench_run_timestamp_seconds 1767232800"]:
            self.assertIn(line, lines)
        series = [line.rpartition(" ")[0] for line in lines if line.startswith("xbench")]
        self.assertEqual(len(series), len(set(series)))

    @unittest.skipUnless(shutil.which("promtool"), "needs promtool")
    def test_promtool_accepts_it(self):
        done = subprocess.run(["promtool", "check", "metrics"], encoding="utf-8",
                              input=self.export("prometheus").stdout,
                              capture_output=True, check=False)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, ""))

    def test_github_action_is_bigger_is_better_throughout(self):
        done = self.export("github-action")
        copy, latency, odd = json.loads(done.stdout)
        self.assertEqual((copy["name"], copy["unit"], copy["value"], copy["range"]),
                         ("DMA/copy", "GB/s", 50, "± 38.19"))
        self.assertEqual((latency["unit"], latency["value"]), ("operations/s", 12.5e6))
        self.assertEqual(odd["name"], HOSTILE)
        self.assertIn("GFX/copy failed", done.stderr)

    def test_bencher(self):
        done = self.export("bencher")
        found = json.loads(done.stdout)
        self.assertEqual(set(found), {"DMA/copy", "CPU/latency", HOSTILE})
        self.assertEqual(found["DMA/copy"]["bandwidth"],
                         {"value": 50e9, "lower_value": 25e9, "upper_value": 100e9})
        self.assertEqual(found["CPU/latency"],
                         {"latency": {"value": 80, "lower_value": 80, "upper_value": 80}})
        self.assertIn("GFX/copy failed", done.stderr)
        self.report("export", self.write("long.json", document(rows("x" * 1025, [1]))),
                    "--format=bencher", status=2)

    def test_junit(self):
        suite = ElementTree.fromstring(self.export("junit").stdout).find("testsuite")
        self.assertEqual([suite.get(k) for k in ("tests", "failures", "skipped", "timestamp")],
                         ["5", "1", "1", "2026-01-01T02:00:00"])
        self.assertEqual([case.get("name") for case in suite],
                         ["DMA/copy", "CPU/latency", SHOWN, "GFX/copy", "absent"])
        self.assertEqual(suite[3].find("failure").get("message"), SHOWN + "\ufffd")
        self.assertIn("50.0 GB/s", suite[0].find("system-out").text)

    def test_out_replaces_an_export_but_never_a_result(self):
        out = self.write("metrics.prom", "old")
        self.export("prometheus", "--out", out)
        self.assertEqual(out.read_text("utf-8"), self.export("prometheus").stdout)
        self.assertIn("would be lost", self.export("csv", "--out=run.json", status=2).stderr)
        self.assertEqual(json.loads((self.folder / "run.json").read_text()), RUN)
        self.assertIn("cannot write", self.export("csv", "--out=no/x.csv", status=2).stderr)


if __name__ == "__main__":
    main()
