"""No storage path puts the user's data at risk, and a bad one is refused."""

import fcntl
import os
import signal
import time
import unittest
from pathlib import Path

from harness import SuiteTest, command

QUICK = ("--benchmark_filter=FILE.*by:cpu", "--benchmark_min_time=1x")


class Guards(SuiteTest):
    def setUp(self):
        super().setUp()
        self.data = self.folder / "data"
        self.content = os.urandom(300_000)
        self.data.write_bytes(self.content)

    def refusal(self, *arguments, **options):
        return self.suite(*arguments, status=2, double="gpus=1", **options).stderr

    def test_an_existing_file_is_only_read_and_its_figure_marked(self):
        written = self.data.stat().st_mtime_ns
        for variables in ({}, {"TB_STORAGE_ALLOW_BLOCK_WRITE": "1"}, {"TB_STORAGE_ALLOW_OVERWRITE": "0"}):
            for row in self.results("--storage=data", *QUICK, "--validate-sources", env=variables)["benchmarks"]:
                self.assertRegex(row["name"], "FILE/read/.*/bytes:299008/")
                self.assertIn("not_validated", row["marks"])
        self.assertIn("TB_STORAGE_ALLOW_OVERWRITE=1", self.refusal("cmdline", "4K", "1 1 (G0->F0->S0)", "--storage=data"))
        self.assertIn("TB_STORAGE_ALLOW_OVERWRITE=1", self.refusal("nvme", "4K", "--storage=data", "--nvme-mode=write"))
        self.assertEqual((self.data.read_bytes(), self.data.stat().st_mtime_ns), (self.content, written))

    def test_an_empty_file_is_not_written_either(self):
        self.data.write_bytes(b"")
        self.assertIn("has 0 bytes", self.refusal("--storage=data"))
        self.assertEqual(self.data.stat().st_size, 0)

    def test_the_variable_allows_it_to_be_overwritten(self):
        rows = self.results("--storage=data", "--size=64K", *QUICK, "--storage-timed-sync",
                            env={"TB_STORAGE_ALLOW_OVERWRITE": "1"})["benchmarks"]
        self.assertEqual({row["axes"]["operation"] for row in rows}, {"read", "write"})
        self.assertEqual([row for row in rows if "not_validated" in row.get("marks", [])], [])
        self.assertNotEqual(self.data.read_bytes(), self.content)

    def test_a_file_with_parts_that_were_never_written_gives_no_figure(self):
        for grow in (lambda file: file.truncate(1 << 20), lambda file: os.posix_fallocate(file.fileno(), 0, 1 << 20)):
            with self.data.open("r+b") as file:
                grow(file)
            document = self.results("--storage=data", *QUICK, status=1)
            self.assertEqual(document["benchmarks"], [])
            self.assertIn("never written", document["failures"][0]["message"])

    def test_a_file_that_another_process_has_locked_is_refused(self):
        for lock in (fcntl.flock, fcntl.lockf):
            with self.data.open("r+b") as file:
                lock(file, fcntl.LOCK_EX)
                self.assertIn("another process has locked it", self.refusal("--storage=data", "--storage-allow-overwrite"))
        self.assertEqual(self.data.read_bytes(), self.content)

    def test_no_signal_leaves_a_file_behind(self):
        scratch = self.folder / "scratch"
        scratch.mkdir()
        for number in (signal.SIGKILL, signal.SIGTERM):
            process = self.spawn(*command("--storage=scratch", "--benchmark_filter=FILE/write.*by:cpu", "--size=1M",
                                          "--iterations=forever"))
            while not self.has_large_file_in(process, scratch):
                self.assertIsNone(process.poll())
                time.sleep(0.01)
            self.assertEqual(os.listdir(scratch), [])
            process.send_signal(number)
            process.communicate()
            self.assertEqual(os.listdir(scratch), [])

    @staticmethod
    def has_large_file_in(process, folder):
        try:
            return any(os.readlink(each).startswith(str(folder.resolve())) and each.stat().st_size > 1 << 20
                       for each in Path(f"/proc/{process.pid}/fd").iterdir())
        except FileNotFoundError:
            return False

    def test_bad_paths_are_refused_before_anything_runs(self):
        os.link(self.data, self.folder / "link")
        os.mkfifo(self.folder / "pipe")
        for paths, text in (("missing", "does not exist"), ("data,link", "the same as disk0"), ("pipe", "no folder, file"),
                            ("/dev/null", "no folder, file"), (",.", "renumber"), (" , ", "no path"),
                            ("data/below", "Not a directory"), (".," * 257, "at most 256")):
            with self.subTest(paths):
                self.assertIn(text, self.refusal(f"--storage={paths}"))
        for path in ("/dev/nvme99n1", "no/folder/tb.dat"):
            self.assertIn("does not exist", self.refusal("nvme", env={"TB_STORAGE_PATHS": path}))
        self.assertIn("give one", self.refusal("--storage=.", env={"TB_STORAGE_PATHS": "."}))

    def test_paths_as_people_type_them_are_the_same_disks(self):
        (self.folder / "My Disk").mkdir()
        document = self.results("--storage= ~/My Disk/ , data,", "--size=4K", *QUICK, env={"HOME": str(self.folder)})
        self.assertEqual([each["path"] for each in document["context"]["xbench_devices"] if each["kind"] == "disk"],
                         [f"{self.folder}/My Disk/", "data"])

    def test_what_cannot_fit_or_bypass_the_cache_is_refused(self):
        for arguments, text in ((("--storage=.", "--size=60T"), "MiB to spare"),
                                (("--storage=data", "--size=1M"), "has 300000 bytes"),
                                (("--storage=.", "--size=1000"), "multiples of 4096"),
                                (("--storage=.", "--byte-offset=4"), "multiples of 4096"),
                                (("--storage=data", "cmdline", "200K", "2 1 (S0->F0->G0) (S0->F0->G0)"), "needs 409600"),
                                (("--storage=.", "cmdline", "1 1 (S0->F0->S0)"), "a disk at one end"),
                                (("--storage=.", "cmdline", "1 1 (S0->D0->G0)"), "cannot use disk0")):
            with self.subTest(arguments):
                self.assertIn(text, self.refusal(*arguments))

    def test_a_limit_on_file_sizes_fails_the_benchmark_and_not_the_process(self):
        document = self.results("--storage=.", "--size=4M", *QUICK, status=1, prefix=("prlimit", "--fsize=1000000"))
        self.assertIn("ulimit -f", document["failures"][0]["message"])


if __name__ == "__main__":
    unittest.main()
