"""Times the planning for 1,024 ranks of 8 GPUs and 8 NICs. A benchmark, not a test.

XBENCH_BIN_DIR=$PWD/build/bin PYTHONPATH=tests/support python3 tests/cluster/scale_benchmark.py
"""

import os
import subprocess
import tempfile
import time

from harness import command, on_verbs_double

SAMPLE = ("--peers=2", "--nic-pairs=rails")
PLANS = (("nicrings",), ("nicp2p", *SAMPLE), ("--scope=remote", *SAMPLE), ())


def main():
    with tempfile.TemporaryDirectory() as folder:
        machine = f"{folder}/node.xml"
        subprocess.run(command("topology", f"--save={machine}", double=""), stdout=subprocess.DEVNULL, check=True,
                       env={**os.environ, "XBENCH_DOUBLE": "gpus=8,open_memory=on", **on_verbs_double(",".join(["roce"] * 8))})
        for plan in PLANS:
            start = time.monotonic()
            process = subprocess.Popen(command(*plan, f"--topology={machine}", "--ranks=1024", "--benchmark_list_tests"),
                                       stdout=subprocess.PIPE)
            count = sum(1 for _ in process.stdout)
            _, status, usage = os.wait4(process.pid, 0)
            print(f"{' '.join(plan) or 'all pairs'}: status {os.waitstatus_to_exitcode(status)}, {count} benchmarks, "
                  f"{time.monotonic() - start:.2f} s ({usage.ru_utime + usage.ru_stime:.2f} s of CPU), "
                  f"{usage.ru_maxrss / 1000:.0f} MB", flush=True)


if __name__ == "__main__":
    main()
