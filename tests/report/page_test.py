"""The dashboard's page, in a real browser."""

import json
import pathlib
import random
import subprocess
import tempfile
import unittest
import urllib.parse

import browser
from synthetic import BIN, HOSTILE, SIZE, device, document, main, name, rows, server

STEPPED = name("DMA/copy", "cpu0", "gpu1", "gpu1")
BROKEN = name("DMA/copy", "gpu2", "gpu3", "gpu2")
VANISHED = name("DMA/copy", "gpu3", "gpu2", "gpu3")


def write_history(folder):
    """On node1, gpu1's link narrows on night 8, and night 15 loses two pairs."""
    rng = random.Random(1)
    for night in range(16):
        def speed(a, b, narrow=night >= 8):
            return 0.5 if narrow and "gpu1" in a + b and "cpu" in a + b else 1

        doc = server(speed, rng, gpus=4, night=night, sizes=(1 << 20, SIZE))
        device(doc, "gpu1")["link"]["width"] = 8 if night >= 8 else 16
        if night == 15:
            doc["benchmarks"] = [row for row in doc["benchmarks"]
                                 if row["run_name"] not in (BROKEN, VANISHED)]
            doc["failures"] = [{"name": BROKEN, "message": "mismatch at offset 8"}]
        (folder / f"{night}.json").write_text(json.dumps(doc))
    for night in range(2):
        odd = document(rows(HOSTILE, [5], label=HOSTILE), rows(HOSTILE + "/8", [5]),
                       rows(HOSTILE + "/16", [5]), rows("__proto__", [7], 0),
                       rows(name(HOSTILE, "gpu0", "gpu1", "gpu0"), [5]),
                       failures=[("<!--<script>", HOSTILE)], night=night,
                       host="z" + HOSTILE, note=HOSTILE * night)
        (folder / f"odd{night}.json").write_text(json.dumps(odd))
    fan = document(rows(name("broadcast/dma", "gpu0", "gpus", "gpu0"), [5]), host="wide")
    (folder / "fan.json").write_text(json.dumps(fan))
    (folder / "calm.json").write_text(json.dumps(document(rows("a", [5]), host="calm")))
    (folder / "<b>cut.json").write_text("{")


class Page(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.driver = browser.start()
        cls.addClassCleanup(cls.driver.quit)
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        folder = pathlib.Path(scratch.name)
        write_history(folder)
        cls.page = folder / "page.html"
        subprocess.run([BIN / "xbench_report", "dashboard", folder, "--out", cls.page],
                       check=True, capture_output=True)

    def setUp(self):
        browser.emulate(self.driver, 1280, 800)

    def tearDown(self):
        self.assertEqual(self.driver.get_log("browser"), [])

    def open(self, **route):
        self.driver.get("about:blank")
        self.driver.get(f"{self.page.as_uri()}#{urllib.parse.urlencode(route)}")

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)",
            selector)

    def find(self, selector):
        return self.driver.find_element("css selector", selector)

    def navigate(self, selector):
        """Clicks, and waits until the page has answered the new address."""
        self.driver.execute_script(
            "window.moved = new Promise(done => addEventListener('hashchange', done))")
        self.find(selector).click()
        self.driver.execute_async_script("moved.then(() => arguments[0]())")

    def test_it_opens_on_what_failed_and_what_changed(self):
        self.open()
        self.assertEqual(self.texts("#hosts [aria-current]"), ["node110"])
        text = self.find("main").text
        for part in ["mismatch at offset 8", "<b>cut.json: it is truncated",
                     "all 8 slow benchmarks involve gpu1; its PCIe link is x8 of x16",
                     "2026-01-09 8 steps, 8.json", "link of gpu1: PCIe 5 x16 → PCIe 5 x8"]:
            self.assertIn(part, text)
        self.assertEqual(self.texts(".row .badge")[:3], ["failed", "missing", "slow"])

    def test_history_shows_spread_steps_and_what_else_changed(self):
        self.open(view="history", name=STEPPED)
        for selector in [".chart .band", ".chart .step", ".chart .changed"]:
            self.assertEqual(len(self.texts(selector)), 1, selector)
        self.assertRegex(self.texts(".night h3")[0],
                         r"^2026-01-09 (9[789]|10[012])\.\d% slower 5[45]\.\d GB/s → 27\.\d GB/s")
        self.assertEqual(self.texts(".night summary"), ["7 other benchmarks stepped too"])
        self.assertEqual(self.texts(".changes li"), ["link of gpu1: PCIe 5 x16 → PCIe 5 x8"])
        self.find(".chart").send_keys("\ue012" * 8)  # The left arrow.
        self.assertRegex(self.find(".readout").text, r"^2026-01-08 5\d\.\d GB/s \(.* to ")

    def test_heat_map_puts_each_figure_in_its_square(self):
        self.open(view="pairs", q=f"bytes:{SIZE}")
        table = self.driver.execute_script(
            "return [...document.querySelector('table').rows]"
            ".map(row => [...row.cells].map(cell => cell.textContent))")
        self.assertEqual(table[0], ["GB/s", "cpu0", "cpu1", "gpu0", "gpu1", "gpu2", "gpu3"])
        cells = {row[0]: dict(zip(table[0], row)) for row in table[1:]}
        self.assertAlmostEqual(float(cells["cpu0"]["gpu0"]), 55, delta=1.5)
        self.assertAlmostEqual(float(cells["cpu0"]["gpu1"]), 27.5, delta=1)
        self.assertEqual((cells["gpu2"]["gpu3"], cells["gpu3"]["gpu2"]), ("failed", ""))
        self.navigate("option[value='0.json']")
        self.assertAlmostEqual(float(self.find(f"a[title^='{STEPPED}']").text), 55, delta=1.5)
        self.navigate(f"a[title^='{STEPPED}']")
        self.assertEqual(self.texts("h2.name"), [STEPPED.removesuffix("/manual_time")])

    def test_a_transfer_to_all_gpus_is_not_drawn_as_a_local_one(self):
        self.open(view="pairs", host="wide")
        self.assertEqual(self.texts("th"), ["GB/s", "gpus", "gpu0"])

    def test_a_search_does_not_make_a_slow_pair_look_like_the_best(self):
        def colour(**route):
            self.open(view="pairs", **route)
            return self.find(f"td:has(a[title^='{STEPPED}'])").get_attribute("style")

        self.assertRegex(colour(), r"--loss: ?(9\d|100)")
        self.assertEqual(colour(q="dst:gpu1"), colour())

    def test_curves_rise_with_size(self):
        self.open(view="sizes", q="src:gpu0 dst:gpu0")
        self.assertEqual(self.texts("h2"), ["DMA/copy, within a GPU"])
        self.assertEqual(self.texts(".chart text")[-2:], ["1 MiB", "256 MiB"])
        small, large = (float(dot.get_attribute("cy")) for dot in
                        self.driver.find_elements("css selector", ".dot"))
        self.assertGreater(small, large + 100)

    def test_search_makes_a_link_and_back_returns_to_it(self):
        self.open(view="history")
        self.assertEqual(len(self.texts(".row")), 50)
        self.find("button").click()
        self.assertEqual(len(self.texts(".row")), 64)
        self.find("#search").send_keys("dma SRC:cpu0 dst:gpu1")
        self.assertEqual(len(self.texts(".row")), 2)
        self.driver.refresh()
        self.navigate(".row")
        self.assertEqual(len(self.texts(".chart")), 1)
        self.driver.back()
        self.assertEqual(len(self.texts(".row")), 2)

    def test_a_stale_link_says_so(self):
        self.open(view="history", host="gone", name="lost", run="old.json")
        self.assertEqual(len(self.texts(".notice")), 3)

    def test_names_and_messages_stay_text(self):
        for route in [{"view": "overview"}, {"view": "history"}, {"view": "sizes"},
                      {"view": "pairs"}, {"view": "history", "name": HOSTILE}]:
            self.open(host="z" + HOSTILE, **route)
            self.assertIn(HOSTILE, self.texts("main")[0], route)
            self.assertEqual(self.texts("img, main script"), [])
            self.assertIsNone(self.driver.execute_script("return window.hit"))

    def test_a_single_run_draws_every_view(self):
        for view, part in [("overview", "takes 6 runs"), ("history", "2026-01-01 5"),
                           ("pairs", "No benchmark here"), ("sizes", "two sizes")]:
            self.open(host="calm", view=view, name="a")
            self.assertRegex(self.find("main").text, part)

    def test_it_fits_a_phone_and_follows_the_colour_scheme(self):
        backgrounds = set()
        for scheme in ["light", "dark"]:
            browser.emulate(self.driver, 360, 740, scheme)
            for route in [{}, {"view": "history", "name": STEPPED}, {"view": "pairs"},
                          {"view": "sizes"}]:
                self.open(**route)
                self.assertLessEqual(self.driver.execute_script(
                    "return document.documentElement.scrollWidth"), 360, route)
            backgrounds.add(self.find("body").value_of_css_property("background-color"))
        self.assertEqual(len(backgrounds), 2)

    def test_it_loads_nothing_else(self):
        self.open()
        self.assertEqual(self.texts("script[src], link[rel=stylesheet]"), [])
        self.assertEqual(self.driver.execute_script(
            "return performance.getEntriesByType('resource').length"), 0)


if __name__ == "__main__":
    main()
