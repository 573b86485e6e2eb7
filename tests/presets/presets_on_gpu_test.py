"""Every preset on a real GPU that stands for eight.

The numbered tests are acceptance scripts' commands at their full size, which
takes 30 GB of GPU memory. With XBENCH_DOUBLE set, this file runs on the GPU
double at a small size instead, to try a change to it without a GPU.
"""

import os
import re
import shlex
import subprocess
import sys
import time
import unittest

from harness import command, skip_all
from preset_checks import SHORT, PresetChecks, small
from tables import TableTest

DOUBLE = os.environ.get("XBENCH_DOUBLE")
LIMIT_SECONDS = 90  # For one command.


class OnGpu(PresetChecks, TableTest):
    def suite(self, *arguments, status=0, env=None, **_):
        """Prints each command with its time and status; fails with its stderr."""
        start = time.monotonic()
        run = subprocess.run(
            ["timeout", "-k", "5", str(LIMIT_SECONDS), *command(*arguments, double=DOUBLE)],
            env={**os.environ, **(env or {})}, cwd=self.folder, capture_output=True, text=True)
        shown = [f"{name}={value}" for name, value in (env or {}).items() if value and name != "TMPDIR"]
        shown += [word for word in arguments if not word.startswith(("--alias", "--benchmark_out"))]
        print(f"{time.monotonic() - start:5.1f} s, status {run.returncode}: {shlex.join(shown)[:130]}",
              file=sys.stderr)
        if run.returncode not in (status if isinstance(status, tuple) else (status,)):
            self.fail(f"status {run.returncode}, and on stderr:\n{run.stderr[:700]}")
        return run

    def preset(self, *arguments, size=None, status=0, **variables):
        arguments += (size,) if size else ()
        if DOUBLE:
            arguments, variables = small(arguments, variables)
        text, rows = self.table(*arguments, "--alias-gpus=8", status=status,
                                env={**dict.fromkeys(SHORT, ""), **variables})
        self.assertEqual(self.document["failures"], [])
        self.assertEqual([row["name"] for row in rows if "not_validated" in row.get("marks", [])], [])
        return text, rows

    def refusal(self, *arguments, **variables):
        return self.suite(*arguments, "--alias-gpus=8", env=variables, status=2).stderr

    def test_healthcheck(self):
        # Whether this machine is healthy is not the product's to answer for.
        text, rows = self.preset("healthcheck", size="64M", status=(0, 1), NUM_ITERATIONS="2")
        self.assertEqual(sum("/peer_copy/" in row["name"] for row in rows), 56)
        print("\n".join(re.findall(r"(?m)^(?:Cause|PASS|FAIL): .*", text)), file=sys.stderr)
        self.assertRegex(text, r"(?m)^(PASS|FAIL): ")

    def test_a2a_n(self):
        if not self.gpu_direct:
            self.assertIn("NIC", self.refusal("a2a_n"))
            return
        text, (row,) = self.preset("a2a_n", size="4M", **SHORT)
        self.assertA2a(text, row, clock="NIC")


if __name__ == "__main__":
    probe = subprocess.run(command("topology", "--require=gpu", double=DOUBLE), capture_output=True)
    if probe.returncode:
        skip_all("this machine has no GPU")
    listing = subprocess.run(command("dryrun", "a2a", "--alias-gpus=2", double=DOUBLE),
                             capture_output=True, text=True, check=True)
    OnGpu.amd = "(U0->" in listing.stdout
    OnGpu.gpu_direct = not subprocess.run(
        command("a2a_n", "--alias-gpus=2", "--benchmark_list_tests", double=DOUBLE), capture_output=True).returncode
    OnGpu.maxDiff = 400
    unittest.main()
