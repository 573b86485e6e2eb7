"""The FILE family and `nvme`, on real files and the GPU double."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from harness import BIN, SuiteTest, strict_json

QUICK = ("--size=96K", "--benchmark_min_time=1x")
FILES = ("--storage=.", "--benchmark_filter=FILE", *QUICK)
HELPERS = BIN.parent / "lib/tests"
WAYS = {"io_uring", "io_threads", "pinned_pipeline", "cufile_direct", "cufile_compat", "cufile_path_unknown"}


def table_of(text):
    return [[cell.strip() for cell in line.split("│")] for line in text.splitlines() if re.match(r" +GPU \d+ │", line)]


class Files(SuiteTest):
    def installed(self, *modules):
        """A copy of the program that has these modules alone."""
        (self.folder / "lib/xbench").mkdir(parents=True)
        (self.folder / "bin").mkdir()
        for source, name in modules:
            shutil.copy(source, self.folder / f"lib/xbench/libxbench_{name}.so")
        return shutil.copy(BIN / "xbench_suite_double", self.folder / "bin")

    def run_copy(self, program, *arguments, **variables):
        return subprocess.run([program, *arguments], cwd=self.folder, capture_output=True, text=True, check=True,
                              env={**os.environ, "XBENCH_DOUBLE": "gpus=1,open_memory=on", **variables})

    def test_only_the_flag_adds_the_family(self):
        names = [name for name in self.names("--storage=.", double="gpus=1") if name.startswith("FILE")]
        self.assertIn("FILE/read/src:disk0/dst:gpu0/by:gpu0/bytes:1073741824/manual_time", names)
        self.assertRegex(" ".join(names), r"FILE/write/src:cpu(\d+)/dst:disk0/by:cpu\1/bytes:1073741824/manual_time")
        run = self.suite("--benchmark_list_tests", env={"TB_STORAGE_PATHS": "/no/such/disk"})
        self.assertNotIn("FILE", run.stdout)
        self.assertIn("TB_STORAGE_PATHS) has no effect", run.stderr)

    def test_rows_have_their_disk_and_their_labels_reproduce_them(self):
        document = self.results(*FILES, "--benchmark_out=run.json", double="gpus=1")
        [disk] = [each for each in document["context"]["xbench_devices"] if each["kind"] == "disk"]
        self.assertEqual((disk["id"], disk["path"]), ("disk0", "."))
        self.assertLessEqual({"device", "file_system"}, set(disk))
        for row in document["benchmarks"]:
            [again] = self.results("cmdline", row["label"], "--storage=.", *QUICK, double="gpus=1")["benchmarks"]
            self.assertEqual(again["axes"]["transfers"], row["axes"]["transfers"])
            self.assertEqual("pinned_pipeline" in row, "gpu0" in row["name"])
        check = subprocess.run([BIN / "xbench_report", "check", self.folder / "run.json"], capture_output=True, text=True)
        self.assertEqual(check.returncode, 0, check.stdout + check.stderr)

    def test_threads_serve_where_io_uring_is_denied_or_absent_and_the_row_says_so(self):
        try:
            import seccomp  # noqa: F401
        except ImportError:
            self.skipTest("needs python3-seccomp")
        denied = (sys.executable, Path(__file__).parents[1] / "hostile/deny.py", "EPERM", "io_uring_setup")
        rows = self.results(*FILES, prefix=denied, double="gpus=1")["benchmarks"]
        rows += strict_json(self.run_copy(self.installed(), *FILES, "--benchmark_format=json").stdout)["benchmarks"]
        self.assertEqual({frozenset(WAYS & set(row)) for row in rows},
                         {frozenset({"io_threads"}), frozenset({"io_threads", "pinned_pipeline"})})
        run = self.suite(*FILES, "--storage-io=io_uring", prefix=denied, status=2)
        self.assertIn("io_uring cannot be used", run.stderr)

    def test_the_librarys_rows_say_which_path_the_data_took(self):
        program = self.installed((HELPERS / "libfile_library_double.so", "cufile"))
        for path, word, metrics in (("direct", "fastpath", {"cufile_direct"}), ("compat", "compat", {"cufile_compat"}),
                                    ("mixed", "mixed", {"cufile_direct", "cufile_compat"}),
                                    ("none", "unknown", {"cufile_path_unknown"})):
            run = self.run_copy(program, "--storage=.", "--benchmark_filter=via:cufile", *QUICK, "--benchmark_format=json",
                                XBENCH_LIBRARY_PATH=path)
            self.assertEqual([WAYS & set(row) for row in strict_json(run.stdout)["benchmarks"]], [metrics] * 2)
            run = self.run_copy(program, "nvme", *QUICK, XBENCH_LIBRARY_PATH=path, TB_STORAGE_PATHS=".")
            [row] = table_of(run.stdout)
            self.assertEqual((row[3], row[5], row[6]), (word, word, "PASS"))
            self.assertTrue(run.stdout.endswith("All 2 Transfers passed\n"))
        self.assertEqual(list(self.folder.glob("#*")), [])

    def test_nvme_takes_transferbenchs_variables(self):
        (self.folder / "data").write_bytes(os.urandom(1 << 20))
        paths = {"TB_STORAGE_PATHS": "new.dat,data"}
        run = self.suite("nvme", *QUICK, double="gpus=3", env={**paths, "NVME_PAIRED": "1", "NUM_FILE_SE": "2"})
        self.assertEqual([(row[0], row[1], row[2] == "N/A", row[6]) for row in table_of(run.stdout)],
                         [("GPU 00", "S0", False, "PASS"), ("GPU 01", "S1", True, "UNVALIDATED"),
                          ("GPU 02", "S0", False, "PASS")])
        self.assertIn("5 Transfers completed (1 without data validation)", run.stdout)
        self.assertIn("new.dat does not exist, so disk0 is a temporary file", run.stderr)
        self.assertEqual(os.listdir(self.folder), ["data"])
        self.assertEqual(self.names("nvme", "96K", double="gpus=3", env={**paths, "NVME_MODE": "2", "NUM_GPU_DEVICES": "1"}),
                         [f"nvme/read/src:disk{disk}/dst:gpu0/by:gpu0/subexecs:4/bytes:98304/manual_time" for disk in (0, 1)])

    def test_topology_says_why_a_path_is_left_out(self):
        self.assertRegex(self.suite("topology", env={"TB_STORAGE_PATHS": "nope/x,."}).stdout, "disk0.*it does not exist")

    def test_nvme_does_not_call_its_request_size_idle(self):
        self.assertNotIn("no effect", self.suite("nvme", "1M", "--storage=.", "--storage-request-bytes=4K",
                                                 "--iterations=1", double="gpus=1").stderr)

    def test_a_failed_transfer_fails_nvme(self):
        run = self.suite("nvme", *QUICK, "--storage=.", double="gpus=2,fault=flip_bit,faulty_gpu=1", status=1)
        self.assertEqual([row[6] for row in table_of(run.stdout)], ["PASS", "FAIL"])
        self.assertIn("2 of 4 Transfers FAILED", run.stdout)

    def test_memory_that_poses_as_a_disk_is_marked(self):
        if not os.access("/dev/shm", os.W_OK):
            self.skipTest("no /dev/shm")
        rows = self.results("--storage=/dev/shm", "--benchmark_filter=FILE.*by:cpu", *QUICK)["benchmarks"]
        self.assertEqual({"page_cache" in row["marks"] for row in rows}, {True})

    def faulty(self, fault, operation, *arguments, status=1):
        return self.results("--storage=.", f"--benchmark_filter=FILE/{operation}", *QUICK, "--storage-io=threads",
                            "--storage-request-bytes=12K", *arguments, double="gpus=1", status=status,
                            env={"LD_PRELOAD": str(HELPERS / "libdisk_faults.so"), "XBENCH_DISK_FAULT": fault,
                                 "ASAN_OPTIONS": "verify_asan_link_order=0"})

    def test_short_reads_and_writes_are_completed(self):
        self.assertGreaterEqual(len(self.faulty("short", "", status=0)["benchmarks"]), 4)

    def test_a_disk_that_loses_or_changes_data_gives_no_figure(self):
        for fault, operation in (("lost", ""), ("flip", "read")):
            document = self.faulty(fault, operation)
            self.assertEqual(document["benchmarks"], [])
            self.assertEqual({each.get("wrong_data") for each in document["failures"]}, {True})

    def test_a_disk_that_fills_up_or_hangs_is_named(self):
        for failure in self.faulty("full", "write")["failures"]:
            self.assertRegex(failure["message"], r"disk0 \(\.\): a write at byte \d+ failed: No space.*free some")
        [failure] = self.faulty("hang", "read.*by:gpu0", "--deadline=1")["failures"]
        self.assertIn("did not finish in time", failure["message"])


if __name__ == "__main__":
    unittest.main()
