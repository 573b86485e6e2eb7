"""Times the dashboard on a year of results. Not a test: it judges nothing.

usage: python3 tests/report/dashboard_benchmark.py FOLDER

Fills FOLDER (about 900 MB) unless it exists, builds the page and opens it.
"""

import json
import os
import pathlib
import random
import subprocess
import sys
import time

import browser
from synthetic import BIN, SIZE, document, name, rows

NIGHTS, BENCHMARKS, REPETITIONS = 365, 500, 5


def write_year(folder: pathlib.Path) -> None:
    """One benchmark in ten gets 6% slower on some night."""
    rng = random.Random(1)
    names = [name(operation, f"gpu{a}", f"gpu{b}", f"gpu{a}", SIZE << size)
             for operation in ("DMA/copy", "GFX/copy") for size in range(4)
             for a in range(8) for b in range(8)][:BENCHMARKS]
    steps = {each: rng.randrange(NIGHTS) for each in names[::10]}
    folder.mkdir(parents=True)
    for night in range(NIGHTS):
        measured = []
        for each in names:
            level = 1e6 * rng.gauss(1, 0.01) * (1.06 if night >= steps.get(each, NIGHTS) else 1)
            measured.append(rows(
                each, [level * rng.gauss(1, 0.01) for _ in range(REPETITIONS)],
                ceiling_bytes_per_second=450e9, label="1 1 (G0->D0->G1)"))
        (folder / f"{night}.json").write_text(
            json.dumps(document(*measured, night=night), indent=2))


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    folder = pathlib.Path(sys.argv[1]).resolve()
    if not folder.exists():
        write_year(folder)
    page = folder / "index.html"
    start = time.monotonic()
    builder = subprocess.Popen([BIN / "xbench_report", "dashboard", folder, "--out", page])
    _, status, usage = os.wait4(builder.pid, 0)
    if status != 0:
        sys.exit("xbench_report failed")
    size = sum(file.stat().st_size for file in folder.glob("*.json"))
    print(f"built from {size / 1e6:.0f} MB in {time.monotonic() - start:.1f} s "
          f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU) and "
          f"{usage.ru_maxrss * 1024 / 1e6:.0f} MB; the page has {page.stat().st_size / 1e6:.1f} MB")
    with browser.start() as driver:
        browser.emulate(driver, 1280, 800)
        for view in ("overview", "history", "pairs", "sizes"):
            driver.get("about:blank")
            driver.get(f"{page.as_uri()}#view={view}")
            # The second frame begins once the first has been painted.
            painted = driver.execute_async_script(
                "requestAnimationFrame(() => requestAnimationFrame("
                "() => arguments[0](performance.now())))")
            print(f"{view} opened in {painted / 1000:.2f} s")


if __name__ == "__main__":
    main()
