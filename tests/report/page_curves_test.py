"""The dashboard's charts of scattered pieces and of loads, in a real browser."""

import json
import os
import subprocess

import browser
from synthetic import BIN, main

MEDIANS = [1000, 1000, 1010, 1020, 1050, 2000, 3000, 4000, 5000]


def run(*arguments):
    return json.loads(subprocess.run(
        [BIN / "xbench_suite_double", *arguments, "--iterations=1", "--benchmark_format=json", "--host-name=node"],
        env={**os.environ, "XBENCH_DOUBLE": "gpus=1,access_time=0.01ms"}, check=True, capture_output=True).stdout)


class Curves(browser.PageTest):
    @classmethod
    def write_results(cls, folder):
        loads = run("loaded", "1M", "--benchmark_filter=load:from_host|kernel:memory/bytes")
        for step, row in enumerate(row for row in loads["benchmarks"] if "step:" in row["name"]):
            row.update(p50_ns=MEDIANS[step], p99_ns=2 * MEDIANS[step])
            if step > 0:
                row["transfers"][1]["bytes_per_second"] = 5e9 * step
        pieces = run("--piece-bytes=1K,4K", "--size=64K", "--benchmark_filter=scatter/src:gpu0/dst:gpu0")
        for row in pieces["benchmarks"]:
            row["bytes_per_second"] = 40e9 if row["name"].startswith("GFX") else 2e9
        plain = run("--size=64K", "--benchmark_filter=DMA/copy")
        for day, (name, document) in enumerate({"loads": loads, "pieces": pieces, "plain": plain}.items(), 1):
            document["context"]["date"] = f"2026-01-0{day}T00:00:00+00:00"
            (folder / f"{name}.json").write_text(json.dumps(document))

    def test_a_load_curve_opens_at_its_knee_and_the_keys_move_along_it(self):
        self.open(view="curves", run="loads.json")
        self.assertEqual(self.texts(".readout"), ["A load of 20.0 GB/s The knee"])
        self.assertEqual(len(self.texts(".dot")), 18)
        self.find("#curves-0").send_keys("\ue014")
        self.assertRegex(" ".join(self.texts(".legend a")), r"median2\.00 .s p994\.00 .s")
        self.navigate(".legend a")
        self.assertIn("/step:5/", self.route()["name"])

    def test_the_costs_are_listed_and_searched(self):
        self.open(view="curves", run="loads.json", q="bulk")
        self.assertEqual(self.texts(".costs tbody th"), ["gpu0, memory-bound", "gpu0, compute-bound"])
        self.assertEqual(self.texts(".costs td:last-child"), ["0.0%", "not run alone"])
        self.assertEqual(self.texts(".readout"), [])

    def test_pieces_name_their_winner_and_fit_a_phone(self):
        browser.emulate(self.driver, 375, 700, "dark")
        self.open(view="curves", run="pieces.json")
        self.assertEqual(self.texts(".readout"), ["Pieces of 1 KiB Fastest: GFX, 20 times DMA"])
        self.assertLessEqual(self.script("return document.documentElement.scrollWidth"), 375)

    def test_a_run_without_any_leads_to_the_latest_with_some(self):
        self.open(view="curves")
        self.navigate("main .notice a")
        self.assertEqual(self.route()["run"], "pieces.json")


if __name__ == "__main__":
    main()
