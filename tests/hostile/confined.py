"""Ways to confine a run, as prefixes for its command line."""

import importlib.util
import os
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from harness import BIN, SuiteTest

ONCE = ("--size=64K", "--benchmark_dry_run")
READ = ("--benchmark_filter=CPU/read", *ONCE)
NOBODY = 65534


def denying(calls, error="EPERM"):
    if not importlib.util.find_spec("seccomp"):
        raise unittest.SkipTest("needs python3-seccomp")
    return (sys.executable, Path(__file__).with_name("deny.py"), error, calls)


def without_numa_calls(error="EPERM"):
    return denying("mbind,set_mempolicy,get_mempolicy,move_pages,migrate_pages", error)


def marks(row):
    return set(row.get("marks", [])) - {"fits_in_cache", "cpu_contended"}


class ConfinedTest(SuiteTest):
    def after_mounting(self, script):
        """Runs `script` first, in a mount namespace that ends with the run."""
        prefix = ("unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []))
        if subprocess.run([*prefix, "mount", "-t", "tmpfs", "none", self.folder], capture_output=True).returncode:
            self.skipTest("this user may not mount")
        return (*prefix, "sh", "-ec", f'{script}; exec "$@"', "sh")

    def as_plain_user(self, *arguments):
        """Runs a copy of the suite, since the build may be in root's home."""
        self.folder.chmod(0o755)
        drop = ("setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups") if os.geteuid() == 0 else ()
        if subprocess.run([*drop, "true"], capture_output=True).returncode:
            self.skipTest("root cannot become another user here")
        program = shutil.copy(BIN / "xbench_suite", self.folder)
        return subprocess.run([*drop, "prlimit", "--memlock=0", program, *arguments], cwd=self.folder,
                              env={**os.environ, "HOME": "/nonexistent"}, capture_output=True, text=True, timeout=280)
