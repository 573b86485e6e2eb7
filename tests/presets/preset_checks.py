"""Each preset on eight GPUs, with its table held against its result file.

A subclass gives the machine: the GPU double, or one real GPU as eight.
"""

import itertools
import re
import shlex
import statistics

from tables import (EXAMPLE_FILE, SMOKE_VARIABLES, best_cells, cells, figures, gigabytes,
                    smoke_marks)

GPUS = range(8)
SHORT = {"NUM_ITERATIONS": "2", "NUM_SUBITERATIONS": "1"}


def parts(row):
    """Each transfer of a row, with its route."""
    return row.get("transfers") or [{**row, "route": re.search(r"\((\S+)\)", row["label"])[1]}]


def ends(transfer):
    """The source and the destination, such as ("G0", "C1"), whatever the kind of GPU memory."""
    source, _, destination = re.sub(r"[FU](?=\d)", "G", transfer["route"]).split("->")
    return source, destination


def rates(row):
    return {ends(each): gigabytes(each) for each in parts(row)}


def small(arguments, variables):
    """The same command at a size and a length that suit the GPU double."""
    name = arguments[0]
    if name == "smoketest":
        variables = {**variables, "SIZE_LIST": "1K,16K"}
    elif not re.search("latency|empty|wallclock|cmdline|lastSweep", name):
        arguments = (name, "16K", *arguments[2:])
    return arguments, variables if name == "empty" else {**SHORT, **variables}


class PresetChecks:
    """Needs `preset` and `refusal` from a subclass, and TableTest's assertions."""

    amd = False

    def preset(self, *arguments, size=None, **variables):
        """The text and the rows of a validated run. `size` is the test's own choice."""
        raise NotImplementedError

    def refusal(self, *arguments, **variables):
        """The message of a run that exits with 2."""
        raise NotImplementedError

    def assertA2a(self, text, row, clock="GPU"):
        rate = rates(row)
        self.assertEqual(set(rate), {(f"G{a}", f"G{b}") for a, b in itertools.permutations(GPUS, 2)})
        for a in GPUS:
            line = [rate.get((f"G{a}", f"G{b}")) for b in GPUS]
            sent = [each for each in line if each is not None]
            self.assertFigures(figures(text, f"GPU {a:02}"), [*line, sum(sent), 7 * min(sent)])
        totals = re.search(r"RTotal[ │]+((?:[0-9.]+ +){8})", text)[1].split()
        self.assertFigures([float(each) for each in totals],
                           [sum(rate[f"G{a}", f"G{b}"] for a in GPUS if a != b) for b in GPUS])
        self.assertFigures(figures(text, f"Average   bandwidth ({clock} Timed):")
                           + figures(text, f"Aggregate bandwidth ({clock} Timed):"),
                           [statistics.mean(rate.values()), sum(rate.values())], decimals=3)
        self.assertEqual(cells(text, "Aggregate bandwidth (CPU Timed):")[1], "GB/s")

    def assertBest(self, text, rows, score=gigabytes):
        """The closing lines name the best row, and give a command for the same transfers."""
        best = max(rows, key=score)
        self.assertFigures(figures(text, "Best setting:")[:1], [score(best)])
        words = shlex.split(re.search(r"(?m)^Reproduce with: (.*)", text)[1])
        self.assertEqual(words[-1], best["label"])
        at = words.index("xbench_suite")
        return best, dict(word.split("=", 1) for word in words[:at]), words[at + 1:]

    def assertReproduces(self, text, rows, variables, score=gigabytes):
        """`variables` maps a key of the benchmarks' names to its variable."""
        best, env, words = self.assertBest(text, rows, score)
        for key, variable in variables.items():
            self.assertIn(f"/{key}:{env.get(variable, 0)}/", best["name"])
        _, (again,) = self.preset(*(word for word in words if "alias" not in word), **env)
        self.assertEqual(again["label"], best["label"])

    def assertPingPongs(self, name, pairs, benchmarks):
        text, rows = self.preset(name, NUM_LAPS="20", **SHORT)
        self.assertEqual(len(rows), benchmarks)
        time = {}
        for row in rows:
            for ping in row["transfers"][::2]:
                _, by, flag = ping["route"].split("->")
                time[int(by[1:]), int(flag[1:])] = ping["real_time"] / 1e3
        self.assertEqual(set(time), set(pairs))
        for a in GPUS:
            self.assertFigures(figures(text, f"GPU {a:02}"), [time.get((a, b)) for b in GPUS], 3)
        for label, summary in (("Average", statistics.mean), ("Minimum", min), ("Maximum", max)):
            self.assertFigures(figures(text, f"{label} latency:"), [summary(time.values())], 3)

    # The commands of acceptance scripts, as those scripts type them.

    def test_1_a2a(self):
        text, (row,) = self.preset("a2a")
        self.assertA2a(text, row)

    def test_2_p2p(self):
        text, rows = self.preset("p2p")
        one_way, two_way = {}, {}
        for row in rows:
            (two_way if "_bidir/" in row["name"] else one_way).update(rates(row))
        for label, rate in (("Averages (During UniDir):", one_way), ("Averages (During  BiDir):", two_way)):
            kinds = [[value for (a, b), value in rate.items() if a != b and a[0] + b[0] == kind]
                     for kind in ("CC", "CG", "GC", "GG")]
            self.assertEqual(len(kinds[3]), 56)
            self.assertFigures(figures(text, label), [statistics.mean(each) if each else None for each in kinds])
        first, second = text.split("Bidirectional")
        self.assertFigures(figures(first, "GPU 02  ->")[-8:], [one_way["G2", f"G{b}"] for b in GPUS])
        out = [two_way.get(("G2", f"G{b}")) for b in GPUS]
        back = [two_way.get((f"G{b}", "G2")) for b in GPUS]
        for arrow, line in ((" ->", out), ("<-", back), ("<->", [a and a + b for a, b in zip(out, back)])):
            self.assertFigures(figures(second, f"GPU 02 {arrow}")[-8:], line)

    def test_3_the_example_file(self):
        node = re.search(r"cpu(\d+)", self.names("--benchmark_filter=CPU/read")[0])[1]
        (self.folder / "example.cfg").write_text(EXAMPLE_FILE.replace("C0", f"C{node}"))
        text, rows = self.preset("example.cfg")
        tests = re.split(r"(?m)^Test \d:$", text)[1:]
        self.assertEqual((len(tests), len(rows)), (6, 6))
        for test, row in zip(tests, rows):
            shown = re.findall(r"Executor: [A-Z]{3} \d\d[ │]+([0-9.]+) GB/s", test)
            self.assertFigures([float(each) for each in shown], [gigabytes(each) for each in parts(row)], 3)
            self.assertIn("Overhead", cells(test, "Aggregate (CPU)"))

    def test_4_fine_grained_a2a_with_a_stale_argument(self):
        variables = {"GFX_UNROLL": "2", "USE_FINE_GRAIN": "1"}
        if not self.amd:
            self.assertIn("USE_FINE_GRAIN=1: ", self.refusal("a2a", "64M", "8", **variables))
            del variables["USE_FINE_GRAIN"]
        text, (row,) = self.preset("a2a", "64M", "8", **variables)
        self.assertA2a(text, row)
        self.assertIn("(F0->G0->F1)" if self.amd else "(G0->G0->G1)", row["label"])
        self.assertIn('"8" has no effect', self.stderr)

    def test_6_scaling(self):
        text, rows = self.preset("scaling", GFX_TEMPORAL="3", GFX_UNROLL="32")
        columns = {}
        for row in rows:
            columns.setdefault(ends(parts(row)[0])[1], []).append(gigabytes(row))
        self.assertEqual(cells(text, "NumCUs")[-8:], [f"GPU{gpu:02}" for gpu in GPUS])
        for count in (1, 32):
            self.assertFigures(figures(text, str(count)), [each[count - 1] for each in columns.values()])
        best = best_cells(text)
        self.assertFigures([rate for rate, _ in best], [max(each) for each in columns.values()])
        self.assertFigures([rate for rate, _ in best],
                           [each[count - 1] for (_, count), each in zip(best, columns.values())])

    def test_7_schmoo(self):
        text, rows = self.preset("schmoo", GFX_UNROLL="32", SWEEP_MIN="32")
        self.assertEqual([row["label"] for row in rows], [
            f"1 32 ({route})" for far in (0, 1) for route in (f"G{far}->G0->N", f"N->G0->G{far}", f"G0->G0->G{far}")])
        self.assertFigures(figures(text, "32"), [gigabytes(row) for row in rows])

    def test_8_a2asweep(self):
        def slowest_gpu(row):
            own = [[each for each in parts(row) if ends(each)[0] == f"G{gpu}"] for gpu in GPUS]
            return min(7 * min(map(gigabytes, each)) for each in own)

        text, rows = self.preset("a2asweep")
        self.assertEqual(len(rows), 36)
        for at, count in enumerate((4, 8, 12, 16, 24, 32)):
            self.assertFigures(figures(text, f"{count} CUs"), [slowest_gpu(row) for row in rows[6 * at:][:6]])
        self.assertReproduces(text, rows, {"unroll": "GFX_UNROLL", "block": "GFX_BLOCK_SIZE"}, slowest_gpu)

    def test_9_smoketest(self):
        text, rows = self.preset("smoketest", **SMOKE_VARIABLES)
        self.assertEqual((smoke_marks(text), len(rows)), ("*" * 48, 48))
        self.assertTrue(text.endswith("All tests passed\n"))

    # The other presets.

    def test_one2all(self):
        text, rows = self.preset("one2all", size="4M", **SHORT)
        lines = [line.split("│") for line in text.splitlines() if "(G0->G0->" in line]
        self.assertEqual((len(lines), len(rows)), (127, 127))
        for (shown, line), row in zip(lines, rows):
            self.assertFigures([float(each) for each in shown.split()], list(rates(row).values()), 3)
            self.assertEqual(re.findall(r"\((\S+) 4 ", line), [each["route"] for each in parts(row)])

    def test_rings(self):
        text, (row,) = self.preset("rings", size="16M", RING_SIZE="4", STRIDE="2", **SHORT)
        rate = rates(row)
        rings = [[rate[f"G{a}", f"G{(a + 2) % 8}"] for a in GPUS[start::2]] for start in (0, 1)]
        self.assertRegex(text, r"Hop 3 .*GPU 06 -> GPU 00 .*GPU 07 -> GPU 01")
        for label, summary in (("MIN", min), ("AVG", statistics.mean), ("MAX", max), ("SUM", sum)):
            self.assertFigures(figures(text, label), [summary(ring) for ring in rings])
        self.assertIn("Aggregate bandwidth (CPU Timed):", text)

    def test_sweep(self):
        text, rows = self.preset("sweep", size="1M", SWEEP_MIN="2", SWEEP_TEST_LIMIT="12", **SHORT)
        self.assertEqual(re.findall(r"(?m)^Test (\d+):", text), [str(n) for n in range(1, 13)])
        self.assertEqual([len(parts(row)) for row in rows], [2] * 12)
        self.assertBest(text, rows)

    def test_rsweep_replays(self):
        text, rows = self.preset("rsweep", size="1M", SWEEP_TEST_LIMIT="6", SWEEP_SEED="5",
                                 SWEEP_RAND_BYTES="1", **SHORT)
        self.assertEqual(len(rows), 6)
        _, again = self.preset(re.search(r"to replay: xbench_suite (\S+)", text)[1], **SHORT)
        self.assertEqual([row["label"] for row in again], [row["label"] for row in rows])

    def test_bmasweep(self):
        text, rows = self.preset("bmasweep", size="4M", GFX_SUB_EXECS="8", **SHORT)
        self.assertEqual(cells(text, "Size"), ["DMA", "BMA(1)", "BMA(2)", "BMA(4)", "BMA(8)", "GFX(8)"])
        delivered = [7 * gigabytes(row) for row in rows]
        if self.amd:  # Batches cannot run.
            delivered[1:1] = [None] * 4
        self.assertFigures(figures(text, re.search(r"(?m)^ +(\d+[KM]) ", text)[1]), delivered)
        self.assertBest(text, rows, lambda row: 7 * gigabytes(row))

    def test_gfxsweep(self):
        text, rows = self.preset("gfxsweep", size="16M", **SHORT)
        self.assertFigures(figures(text, "block 256, unroll 2"), [gigabytes(row) for row in rows[5:10]])
        self.assertReproduces(text, rows, {"unroll": "GFX_UNROLL", "block": "GFX_BLOCK_SIZE"})

    def test_tdmsweep(self):
        if self.amd:
            self.assertIn("sm_90", self.refusal("tdmsweep"))
            return
        text, rows = self.preset("tdmsweep", size="16M", **SHORT)
        self.assertFigures(figures(text, "block 64, shared 8192"), [gigabytes(row) for row in rows[:6]])
        self.assertReproduces(text, rows, {"block": "TDM_BLOCK_SIZE", "shared": "TDM_LDS_BYTES"})

    def test_hbm(self):
        text, rows = self.preset("hbm", size="256M", CRITERIA="1", NUM_ITERATIONS="3", PREWARM_MSEC="0")
        table = re.findall(r"(?m)^[ │]+0 +(\d)[ │]+([0-9.]+) +([0-9.]+) +([0-9.]+) ", text)
        self.assertEqual([int(line[0]) for line in table], list(GPUS))
        for gpu, *shown in table:
            most, mean, least = map(float, shown)
            self.assertFigures([mean], [max(gigabytes(row) for row in rows if f"by:gpu{gpu}/" in row["name"])])
            self.assertTrue(most >= mean >= least, shown)
        self.assertBest(text, rows)

    def test_empty(self):
        text, rows = self.preset("empty")
        table = [line.split() for line in text.splitlines() if re.match(r"( +\d+){5} ", line)]
        self.assertEqual([(line[4], line[0]) for line in table],
                         [(str(gpu), batch) for gpu in GPUS for batch in ("0", "1", "16", "256")])
        for line, row in zip(table, rows, strict=True):
            waits = line[0] == "0"
            self.assertEqual(line[5:8] == ["N/A"] * 3, waits)
            if not waits:
                self.assertFigures([float(line[6])], [row["real_time"] / 1e3], 3)

    def test_wallclock(self):
        text, rows = self.preset("wallclock", NUM_ITERATIONS="2")
        for gpu, row in zip(GPUS, rows, strict=True):
            shown = figures(text, f"GPU {gpu:02}")
            self.assertFigures([shown[1], shown[4]], [row["clock_skew_ticks"], row["real_time"] / 1e3], 3)
        self.assertFigures(figures(text, "Maximum Delta detected:")[:1],
                           [max(row["clock_skew_ticks"] for row in rows)])

    def test_p2p_latency(self):
        self.assertPingPongs("p2p_latency", itertools.permutations(GPUS, 2), benchmarks=56)

    def test_one2all_latency(self):
        self.assertPingPongs("one2all_latency", itertools.permutations(GPUS, 2), benchmarks=8)

    def test_a2a_latency(self):
        self.assertPingPongs("a2a_latency", itertools.permutations(GPUS, 2), benchmarks=1)

    def test_ring_latency(self):
        self.assertPingPongs("ring_latency", [(a, (a + 1) % 8) for a in GPUS], benchmarks=1)
