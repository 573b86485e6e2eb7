"""Results that cannot be written are refused early, or lost loudly."""

import fcntl
import os
import signal
import subprocess
import termios
import time
import unittest

from confined import READ, ConfinedTest
from harness import command, strict_json


class Output(ConfinedTest):
    def assert_refused(self, run, cause):
        self.assertEqual((run.returncode, run.stdout), (2, ""), run.stderr)
        self.assertRegex(run.stderr, f"cannot write .*: {cause}.*; name a")

    def earlier_file(self, folder_mode, file_mode):
        file = self.folder / f"{folder_mode:o}-{file_mode:o}/run.json"
        file.parent.mkdir()
        file.write_text("earlier")
        file.chmod(file_mode)
        file.parent.chmod(folder_mode)
        return file

    def test_a_read_only_file_or_folder(self):
        for modes in ((0o777, 0o444), (0o555, 0o666)):
            file = self.earlier_file(*modes)
            self.assert_refused(self.as_plain_user(*READ, f"--benchmark_out={file}"), "Permission denied")
            self.assertEqual(file.read_text(), "earlier")

    @unittest.skipIf(os.geteuid() != 0, "needs two users")
    def test_another_users_file_in_a_shared_folder(self):
        file = self.earlier_file(0o1777, 0o666)
        self.assert_refused(self.as_plain_user(*READ, f"--benchmark_out={file}"), "it is another user's")

    def test_a_file_that_is_mounted_into_a_container(self):
        prefix = self.after_mounting("touch outside run.json; mount --bind outside run.json")
        self.assert_refused(self.suite(*READ, "--benchmark_out=run.json", prefix=prefix, status=2),
                            "it is a mount point")

    def test_a_disk_that_is_full_from_the_start(self):
        prefix = self.after_mounting("mkdir disk; mount -t tmpfs -o size=1 none disk; echo >disk/filler")
        self.assert_refused(self.suite(*READ, "--benchmark_out=disk/run.json", prefix=prefix, status=2),
                            "No space left")

    def test_a_write_that_fails_half_way_spares_the_earlier_file(self):
        file = self.earlier_file(0o755, 0o644)
        run = self.suite(*READ, f"--benchmark_out={file}", prefix=("prlimit", "--fsize=100"), status=1)
        self.assertIn("File too large; an earlier file is untouched", run.stderr)
        self.assertEqual([each.read_text() for each in file.parent.iterdir()], ["earlier"])

    def test_standard_output_on_a_full_disk(self):
        for arguments in (READ, (*READ, "--benchmark_format=json"), ("topology",), ("--help",)):
            run = self.suite(*arguments, prefix=("sh", "-c", 'exec "$@" >/dev/full', "sh"), status=1)
            self.assertIn("cannot write to standard output: No space left", run.stderr)

    def test_a_signal_ends_a_run_whose_reader_has_stopped_reading(self):
        arguments = command("--benchmark_filter=CPU/read", "--size=4K", "--benchmark_min_time=1x",
                            "--benchmark_repetitions=2000", "--benchmark_out=run.json")
        with subprocess.Popen(arguments, cwd=self.folder, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as suite:
            self.addCleanup(suite.kill)
            while suite.poll() is None and unread_bytes(suite.stdout) < 32768:
                time.sleep(0.05)
            suite.send_signal(signal.SIGTERM)
            self.assertEqual(suite.wait(timeout=120), 128 + signal.SIGTERM)
        self.assertGreaterEqual(len(strict_json((self.folder / "run.json").read_text())["benchmarks"]), 2000)


def unread_bytes(pipe):
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), "little")


if __name__ == "__main__":
    unittest.main()
