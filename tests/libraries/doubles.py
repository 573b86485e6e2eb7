"""Runs the suite with doubles in place of the modules for NCCL, RCCL and NVSHMEM."""

import os
import shutil
import tempfile
from pathlib import Path

import harness
from launcher import RankTest

BUILT = harness.BIN.parent
DOUBLES = {"libxbench_nccl.so": "libxbench_collectives_double.so",
           "libxbench_rccl.so": "libxbench_collectives_double.so", "xbench_shmem_pe": "xbench_pe_double"}
# The links are then copies of 256M, which take the double too long.
NO_LINKS = "--coll-links=off"


def install(tree, doubles=DOUBLES):
    """The program looks for its modules beside itself, so it moves to `tree`, with those doubles."""
    modules = tree / "lib/xbench"
    modules.mkdir(parents=True)
    (tree / "bin").mkdir()
    os.link(BUILT / "bin/xbench_suite_double", tree / "bin/xbench_suite_double")
    for module in (BUILT / "lib/xbench").iterdir():
        if module.name not in DOUBLES:
            (modules / module.name).symlink_to(module)
    for name, double in doubles.items():
        (modules / name).symlink_to(BUILT / "lib/tests" / double)


class DoubleTest(RankTest):
    double = "gpus=4,open_memory=on"

    def setUp(self):
        super().setUp()
        self.log = self.folder / "library.log"
        self.use(DOUBLES)

    def use(self, doubles):
        # On the build's file system, for the hard link.
        tree = Path(tempfile.mkdtemp(dir=BUILT / "lib/tests"))
        self.addCleanup(shutil.rmtree, tree)
        install(tree, doubles)
        self.addCleanup(setattr, harness, "BIN", harness.BIN)
        harness.BIN = tree / "bin"

    def alone(self, *arguments, fault="", status=0, double=None, env=None):
        """One process's run, with `rows` and `failures` as in RankTest.measure."""
        run = self.suite("--benchmark_out=run.json", *arguments, status=status, double=double or self.double,
                         env={"LIBRARY_FAULT": fault, "LIBRARY_LOG": str(self.log), **(env or {})})
        if status != 2:
            run.document = harness.strict_json((self.folder / "run.json").read_text())
            run.rows = {row["name"].replace("/manual_time", ""): row for row in run.document["benchmarks"]}
            run.failures = {each["name"].replace("/manual_time", ""): each["message"]
                            for each in run.document["failures"]}
        return run

    def logged(self, start):
        return [line for line in self.log.read_text().splitlines() if line.startswith(start)]
