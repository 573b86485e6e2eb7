"""Reads the tables of files and presets, as acceptance scripts do."""

import re

from harness import SuiteTest, strict_json

# A pass over each transfer or two, so that a whole preset takes a moment.
QUICK = {"NUM_ITERATIONS": "2", "NUM_SUBITERATIONS": "1"}
# What cluster checks scan any output for.
ALARM = re.compile(r"test FAIL |test ERROR |\b(FAILED|FAILURE|FATAL|ABORT)", re.I)
EXAMPLE_FILE = """\
1 4 (G0->G0->G1)
1 1 (G0->D0->G1)
-2 (G0->G0->G1 4 1M) (G1->G1->G0 8 2M)
1 32 (N0->G0->G0)
1 4 (C0->C0->N0)
1 16 (G0->G0->G0G1)
"""
SMOKE_VARIABLES = {
    "NUM_ITERATIONS": "2", "NUM_WARMUPS": "0", "SIZE_LIST": "1K,16M", "ALWAYS_VALIDATE": "1",
    "USE_REMOTE_READ": "1", "BLOCK_BYTES": "256", "RUN_PARALLEL": "1", "USE_BDMA": "0",
    "FORCE_SINGLE_POD": "1"}


def cells(text, label):
    """The words after `label` on the first line that starts with it."""
    for line in text.replace("│", " ").splitlines():
        if line.lstrip().startswith(label + " "):
            return line.lstrip()[len(label):].split()
    raise AssertionError(f"no row {label!r} in\n{text}")


def figures(text, label):
    """The same as numbers, without units; N/A is None."""
    return [None if word == "N/A" else float(word) for word in cells(text, label)
            if re.fullmatch(r"N/A|-?[0-9.]+", word)]


def best_cells(text):
    """The (rate, count) pairs of the scaling table's last row."""
    row = re.search(r"(?m)^ *Best((?: +[0-9.]+\( *\d+\))+)$", text)[1]
    return [(float(rate), int(count)) for rate, count in re.findall(r"([0-9.]+)\( *(\d+)\)", row)]


def smoke_marks(text):
    """The marks between ASCII bars, in order."""
    return "".join(cell.strip() for line in text.splitlines() if line.startswith("|")
                   for cell in line.split("|") if cell.strip() in ("*", "F", "."))


def gigabytes(row):
    return row["bytes_per_second"] / 1e9


class TableTest(SuiteTest):
    def table(self, *arguments, env=None, **options):
        """The text and the JSON rows of one run."""
        run = self.suite(*arguments, "--benchmark_out=run.json",
                         env={**QUICK, "TMPDIR": str(self.folder), **(env or {})}, **options)
        self.document = strict_json((self.folder / "run.json").read_text())
        self.stderr = run.stderr
        if run.returncode == 0:
            self.assertNotRegex(run.stdout + run.stderr, ALARM)
        return run.stdout, self.document["benchmarks"]

    def assertFigures(self, shown, expected, decimals=2):
        self.assertEqual([each is None for each in shown], [each is None for each in expected])
        for a, b in zip(shown, expected):
            if a is not None:
                self.assertAlmostEqual(a, b, delta=0.501 * 10**-decimals, msg=(shown, expected))
