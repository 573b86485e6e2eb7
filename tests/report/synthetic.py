"""Made-up result documents, and a test case that runs xbench_report on them."""

import datetime
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import unittest

BIN = pathlib.Path(os.environ.get("XBENCH_BIN_DIR", "build/bin")).resolve()
SIZE = 256 << 20
HOSTILE = '=1+1</script><img src=x onerror="window.hit=1">|`*&\\ @me \x1b[2J\né'


def name(operation, src, dst, by, size=SIZE):
    places = [("src", src), ("dst", dst), ("by", by)]
    parts = [f"{role}:{place}" for role, place in places if place]
    return "/".join([operation, *parts, f"bytes:{size}", "manual_time"])


def rows(benchmark, times, size=SIZE, **extra):
    """A row for each time in ns, then the aggregates. Size 0 is a latency."""
    rates = [size / time * 1e9 for time in times]

    def row(suffix, time, rate, **kind):
        return {
            "name": benchmark + suffix, "family_index": 0,
            "per_family_instance_index": 0, "run_name": benchmark, **kind,
            "repetitions": len(times), "threads": 1, "iterations": 20,
            "real_time": time, "cpu_time": time, "time_unit": "ns",
            **({"bytes_per_second": rate} if size else {}), **extra}

    out = [row("", time, rate, run_type="iteration", repetition_index=i)
           for i, (time, rate) in enumerate(zip(times, rates))]
    if len(times) > 1:
        def stddev(values):
            mean = statistics.fmean(values)
            return (sum((v - mean) ** 2 for v in values) / (len(values) - 1)) ** 0.5

        for label, of in [("mean", statistics.fmean), ("median", statistics.median),
                          ("stddev", stddev),
                          ("cv", lambda v: stddev(v) / (statistics.fmean(v) or 1))]:
            out.append(row("_" + label, of(times), of(rates),
                           run_type="aggregate", aggregate_name=label))
    return out


def around(time, count=9, spread=0.01):
    """Evenly spread times whose median is exactly `time`."""
    return [time * (1 + spread * (2 * i / (count - 1) - 1)) for i in range(count)]


def document(*row_lists, night=0, host="node1", failures=(), **context):
    date = datetime.date(2026, 1, 1) + datetime.timedelta(night)
    return {
        "context": {"date": f"{date}T02:00:00+00:00", "host_name": host,
                    "xbench_format": "1", **context},
        "benchmarks": [row for some in row_lists for row in some],
        "failures": [{"name": n, "message": m} for n, m in failures]}


def server(speed=lambda src, dst: 1, rng=None, gpus=8, night=0, sizes=(SIZE,)):
    """Two sockets and NVLinked GPUs. `speed` scales each pair's bandwidth."""
    ids = [f"gpu{i}" for i in range(gpus)]
    node = {gpu: i * 2 // gpus for i, gpu in enumerate(ids)}
    pairs = [("DMA/copy", a, b, a, 1500 if a == b else 370, 1676 if a == b else 450)
             for a in ids for b in ids]
    for gpu in ids:
        for cpu in (0, 1):
            rate = 55 if node[gpu] == cpu else 36
            pairs += [("DMA/copy", f"cpu{cpu}", gpu, gpu, rate, 63),
                      ("DMA/copy", gpu, f"cpu{cpu}", gpu, rate, 63)]
    measured = []
    for operation, src, dst, by, rate, ceiling in pairs:
        for size in sizes:
            time = (size / rate + 3000) / speed(src, dst)
            times = [time * (rng.gauss(1, 0.01) if rng else 1) for _ in range(3)]
            measured.append(rows(name(operation, src, dst, by, size), times, size,
                                 ceiling_bytes_per_second=ceiling * 1e9))
    devices = [{"id": f"cpu{i}", "kind": "cpu", "cpus": 32} for i in (0, 1)] + [
        {"id": gpu, "kind": "gpu", "name": "Model A", "driver": "550.54",
         "numa_node": node[gpu],
         "link": {"generation": 5, "width": 16, "max_generation": 5, "max_width": 16}}
        for gpu in ids]
    links = [{"from": a, "to": b, "kind": "nvlink", "hops": 1, "peer_access": True}
             for a in ids for b in ids if a != b]
    return document(*measured, night=night, xbench_devices=devices, xbench_links=links)


def device(doc, device_id):
    return next(d for d in doc["context"]["xbench_devices"] if d["id"] == device_id)


class ReportTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = pathlib.Path(scratch.name)

    def write(self, file, content):
        path = self.folder / file
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, (dict, list)):
            content = json.dumps(content)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def report(self, *arguments, status=0):
        """Runs the program in the scratch folder and checks its exit status."""
        done = subprocess.run([BIN / "xbench_report", *arguments], cwd=self.folder,
                              capture_output=True, encoding="utf-8", check=False)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done


def main():
    """Like unittest.main, but a skip shows in CTest as a skip, not a pass."""
    result = unittest.main(exit=False).result
    sys.exit(1 if not result.wasSuccessful() else 77 if result.skipped else 0)
