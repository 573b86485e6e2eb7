"""Runs the suite as a user would, for the script tests."""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

BIN = Path(os.environ["XBENCH_BIN_DIR"])
SHARED = Path(os.environ.get("XBENCH_SHARED_DIR", "/nonexistent"))
SANITIZED = bool(os.environ.get("XBENCH_SANITIZE"))
NO_GPUS = {"CUDA_VISIBLE_DEVICES": "-1", "HIP_VISIBLE_DEVICES": "-1"}
VERBS_DOUBLE = BIN.parent / "lib/tests/libxbench_verbs_double.so"


def on_verbs_double(devices):
    """The environment of a machine with those NICs; see verbs_double.h."""
    return {"XBENCH_VERBS_DOUBLE": devices, "TB_NIC_FILTER": "nic_.*", "LD_PRELOAD": str(VERBS_DOUBLE),
            "ASAN_OPTIONS": "verify_asan_link_order=0"}


def command(*arguments, double=None):
    """The suite's command line; `double` selects the GPU double."""
    program = "xbench_suite" if double is None else "xbench_suite_double"
    return [str(BIN / program), *map(str, arguments)]


def strict_json(text):
    def refuse(word):
        raise ValueError(f"{word} is not JSON")

    def unique(pairs):
        if len(dict(pairs)) != len(pairs):
            raise ValueError("a key appears twice")
        return dict(pairs)

    return json.loads(text, parse_constant=refuse, object_pairs_hook=unique)


def skip_all(reason):
    """Ends a script that this machine cannot run, so that CTest shows a skip."""
    print(f"SKIPPED: {reason}")
    sys.exit(77)


class SuiteTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory(prefix="xbench-test-")
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def suite(self, *arguments, status=0, double=None, env=None, prefix=()):
        """Runs the suite, and checks its exit status."""
        result = subprocess.run(
            [*prefix, *command(*arguments, double=double)],
            env={**os.environ, "XBENCH_DOUBLE": double or "", **(env or {})},
            cwd=self.folder, capture_output=True, text=True, timeout=280)
        self.assertEqual(result.returncode, status, result.stdout + result.stderr)
        return result

    def spawn(self, *arguments, **options):
        """Starts a program, which is killed when the test ends."""
        process = subprocess.Popen(arguments, cwd=self.folder, text=True,
                                   **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options})
        self.addCleanup(process.__exit__, None, None, None)
        self.addCleanup(process.kill)
        return process

    def results(self, *arguments, **options):
        """The JSON document of a run."""
        run = self.suite("--benchmark_format=json", *arguments, **options)
        return strict_json(run.stdout)

    def names(self, *arguments, **options):
        run = self.suite("--benchmark_list_tests", *arguments, **options)
        return run.stdout.split()

    def shared(self, relative_path):
        """A file of the optional outside test data; skips without it."""
        if not (SHARED / relative_path).exists():
            self.skipTest(f"no {relative_path} in XBENCH_SHARED_DIR")
        return SHARED / relative_path
