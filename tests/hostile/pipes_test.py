"""A pipe whose other end does nothing ends a run at its deadline; a late one still works."""

import os
import pty
import signal
import termios
import time
import unittest

from confined import ONCE, READ
from harness import BIN, SuiteTest, command, strict_json

SOON = "--pipe-deadline=200ms"
CAUSE = "its other end did nothing for 0.2 s, the limit that --pipe-deadline sets"
REPORT = BIN / "xbench_report"


class Pipes(SuiteTest):
    def setUp(self):
        super().setUp()
        self.pipe = self.folder / "pipe"
        os.mkfifo(self.pipe)

    def assert_ends(self, process, status, message):
        error = process.communicate(timeout=120)[1]
        self.assertEqual(process.returncode, status, error)
        self.assertIn(message, error)

    def full_pipe(self):
        """The writing end of a pipe that has a reader, and no room."""
        ends = os.pipe2(os.O_NONBLOCK)
        for end in ends:
            self.addCleanup(os.close, end)
        os.write(ends[1], bytes(1 << 24))
        os.set_blocking(ends[1], True)
        return ends[1]

    def test_the_suite_gives_up_on_a_named_pipe(self):
        for arguments, status in (((*READ, "--benchmark_out=pipe"), 1), ((*READ, "--dump-lines=pipe"), 2),
                                  (("pipe",), 2), (("topology", "--save=pipe"), 1)):
            with self.subTest(arguments):
                self.assert_ends(self.spawn(*command(SOON, *arguments)), status, CAUSE)

    def test_the_report_gives_up_on_a_pipe(self):
        self.suite(*READ, "--benchmark_out=run.json")
        export = (REPORT, "export", "--format=csv", SOON)
        self.assert_ends(self.spawn(*export, "pipe"), 2, CAUSE)
        self.assert_ends(self.spawn(*export, "run.json", "--out=pipe"), 2, CAUSE)
        self.assert_ends(self.spawn(*export, "run.json", stdout=self.full_pipe()), 2, CAUSE)

    def test_a_stalled_console_does_not_cost_the_result_file(self):
        arguments = command(SOON, *READ, "--benchmark_out=run.json")
        self.assert_ends(self.spawn(*arguments, stdout=self.full_pipe()), 1, CAUSE)
        (self.folder / "run.json").unlink()
        both = self.spawn(*arguments, stdout=self.full_pipe(), stderr=self.full_pipe())
        self.assertEqual(both.wait(timeout=120), 1)
        self.assertTrue(strict_json((self.folder / "run.json").read_text())["benchmarks"])

    def test_a_stopped_terminal_does_not_either(self):
        ends = pty.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        termios.tcflow(ends[1], termios.TCOOFF)
        suite = self.spawn(*command(SOON, *READ, "--benchmark_out=run.json"), stderr=ends[1])
        self.assertEqual(suite.wait(timeout=120), 0)
        self.assertTrue(strict_json((self.folder / "run.json").read_text())["benchmarks"])

    def test_a_sweep_that_cannot_keep_its_replay_file_still_writes_results(self):
        run = self.suite("sweep", *ONCE, "--benchmark_out=run.json", env={"SWEEP_FILE": "/dev/full"}, double="",
                         status=1)
        self.assertIn("No space left on device; the sweep ends here", run.stderr)
        self.assertIn("context", strict_json((self.folder / "run.json").read_text()))

    def test_a_late_reader_gets_the_results(self):
        suite = self.spawn(*command(*READ, "--benchmark_out=pipe"))
        next(line for line in suite.stdout if line.startswith("CPU/"))
        time.sleep(0.3)
        self.assertTrue(strict_json(self.pipe.read_text())["benchmarks"])
        self.assertEqual(suite.wait(timeout=120), 0)

    def test_a_late_and_slow_writer_is_read_to_its_end(self):
        suite = self.spawn(*command("pipe", *ONCE, "--benchmark_list_tests"))
        with self.pipe.open("w", buffering=1) as pipe:
            for line in ("1 1 (C0->C0->N)", "1 1 (N->C0->C0)"):
                time.sleep(0.3)
                print(line, file=pipe)
        self.assertEqual(len(suite.communicate(timeout=120)[0].split()), 2)

    def test_a_signal_ends_the_wait_for_a_reader(self):
        suite = self.spawn(*command(*READ, "--benchmark_out=pipe"))
        next(line for line in suite.stdout if line.startswith("CPU/"))
        suite.send_signal(signal.SIGTERM)
        self.assert_ends(suite, 1, "its other end does nothing, and a signal came")

    def test_the_deadline_is_a_positive_time(self):
        for value in ("0", "-1", "soon", "nan", "1e300"):
            for program in (command(), (REPORT, "check", "run.json")):
                self.assert_ends(self.spawn(*program, f"--pipe-deadline={value}"), 2, "--pipe-deadline: ")

    def test_both_programs_read_the_deadline_as_people_type_it(self):
        typed = "--pipe-deadline= 200 MS "
        self.assert_ends(self.spawn(*command(typed, "pipe")), 2, CAUSE)
        self.assert_ends(self.spawn(REPORT, "check", typed, "pipe"), 2, CAUSE)


if __name__ == "__main__":
    unittest.main()
