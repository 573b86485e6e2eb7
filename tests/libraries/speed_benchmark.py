"""usage: speed_benchmark.py BUILD/bin [ALL_REDUCE_PERF]

On the first GPU: all-reduce on two ranks beside nccl-tests' all_reduce_perf, built with MPI,
and NVSHMEM's put beside GFX/copy. Exits with 1 if the times are over 10% apart, or if the put
reaches less than 0.85 of the copy.
"""

import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

os.environ["XBENCH_BIN_DIR"] = sys.argv[1] if len(sys.argv) > 1 else sys.exit(__doc__)
sys.path += [str(Path(__file__).parent.parent / folder) for folder in ("support", "cluster")]

from harness import command
from launcher import MPI_ENV
from on_gpu_test import FIRST_GPU, sharing

SIZES = (1 << 20, 16 << 20)
CALLS = 20
TURNS = 3


def on_two_ranks(*line):
    words = ["mpirun", "--bind-to", "none"]
    for variables in sharing(2):
        words += ["-np", "1", "env", "NCCL_TESTS_DEVICE=0", *(f"{name}={value}" for name, value in variables.items()),
                  *map(str, line), ":"]
    return subprocess.run(words[:-1], env={**os.environ, **MPI_ENV}, stdout=subprocess.PIPE, text=True, check=True).stdout


def rows_of(text):
    return [row for row in json.loads(text)["benchmarks"] if row["run_type"] == "iteration"]


def all_reduce_agrees(peer):
    ours, theirs = ({size: [] for size in SIZES} for _ in range(2))
    for _ in range(TURNS):
        for row in rows_of(on_two_ranks(*command(
                "collectives", FIRST_GPU, "--coll-ops=all_reduce", f"--size={SIZES[0]},{SIZES[1]}",
                "--benchmark_format=json", "--benchmark_time_unit=us", f"--sub-iterations={CALLS}", "--iterations=1"))):
            ours[row["axes"]["bytes"]].append(row["real_time"])
        # With -a 3 it gives the slowest rank's time. The first time of a line is that out of place.
        for line in on_two_ranks(peer, "-b", SIZES[0], "-e", SIZES[1], "-f", SIZES[1] // SIZES[0], "-n", CALLS,
                                 "-a", 3).splitlines():
            if (cells := line.split()) and cells[0].isdigit():
                theirs[int(cells[0])].append(float(cells[5]))
    ratios = []
    for size in SIZES:
        ratios.append(statistics.median(ours[size]) / statistics.median(theirs[size]))
        print(f"all-reduce of {size} bytes: xbench {[round(each) for each in ours[size]]} us, "
              f"nccl-tests {[round(each) for each in theirs[size]]} us; medians' ratio {ratios[-1]:.3f}")
    return all(abs(ratio - 1) <= 0.1 for ratio in ratios)


def put_keeps_up():
    settings = ("--size=256M,1G", "--benchmark_format=json", "--benchmark_repetitions=3", FIRST_GPU)
    copies = rows_of(subprocess.run(command("--benchmark_filter=^GFX/copy/src:gpu0/dst:gpu0", *settings),
                                    stdout=subprocess.PIPE, text=True, check=True).stdout)
    puts = rows_of(on_two_ranks(*command("shmem", "--benchmark_filter=put/src:r0", *settings)))
    shares = []
    for size in (256 << 20, 1 << 30):
        put, copy = (statistics.median(row["bytes_per_second"] for row in rows if row["axes"]["bytes"] == size)
                     for rows in (puts, copies))
        shares.append(put / copy)
        print(f"{size} bytes: put {put / 1e9:.0f} GB/s, GFX/copy {copy / 1e9:.0f} GB/s; share {shares[-1]:.3f}")
    return min(shares) >= 0.85


if __name__ == "__main__":
    verdicts = [all_reduce_agrees(peer) for peer in sys.argv[2:3]] + [put_keeps_up()]
    sys.exit(0 if all(verdicts) else 1)
