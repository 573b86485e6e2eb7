"""Real result files of each released format, which every later version must read whole.

Add a file to released/ with each new format. Never change one.
"""

import csv
import io
import json
import shutil
from pathlib import Path

from synthetic import ReportTest, main

FILES = sorted((Path(__file__).resolve().parent / "released").glob("*.json"))


class Released(ReportTest):
    def test_every_figure_is_read(self):
        self.assertEqual(FILES[0].name, "format-1.json")
        for file in FILES:
            stored = {row["run_name"]: row["real_time"] for row in json.loads(file.read_text())["benchmarks"]
                      if row.get("aggregate_name") == "median"}
            read = list(csv.DictReader(io.StringIO(self.report("export", file, "--format=csv").stdout)))
            self.assertEqual([row["name"] for row in read], list(stored))
            for row in read:
                self.assertAlmostEqual(float(row["real_time_ns"]) / stored[row["name"]], 1, 5)

    def test_every_command_takes_them(self):
        for file in FILES:
            self.assertIn("PASS", self.report("check", file).stdout)
            self.report("compare", file, file)
            folder = self.folder / file.stem
            folder.mkdir()
            shutil.copy(file, folder)
            self.assertIn("1 run of 1 host", self.report("dashboard", folder, "--out=page.html").stderr)
            self.assertIn("GFX/copy/src:gpu0/dst:gpu0", (self.folder / "page.html").read_text())


if __name__ == "__main__":
    main()
