"""Failures, signals and lost output."""

import os
import signal
import subprocess
import unittest

from harness import SuiteTest, command, strict_json

COPIES = ("--benchmark_filter=DMA/copy/src:gpu./dst:gpu", "--size=256K", "--benchmark_min_time=1ms")


class Faults(SuiteTest):
    def test_one_corrupting_gpu_is_named_and_the_rest_runs(self):
        for repetitions in (1, 3):
            run = self.suite(*COPIES, "--benchmark_format=json", f"--benchmark_repetitions={repetitions}",
                             double="fault=flip_bit,faulty_gpu=0", status=1)
            document = strict_json(run.stdout)
            self.assertEqual([each["name"].split("/")[4] for each in document["failures"]], ["by:gpu0"] * 2)
            self.assertEqual({row["name"].split("/")[4] for row in document["benchmarks"]}, {"by:gpu1"})
            self.assertRegex(run.stderr, r"gpu0 -> gpu1 by gpu0.* at byte 1000: expected 0x\w+, found 0x")

    def test_interleaved_repetitions_survive_a_failure_and_new_sample_sizes(self):
        document = self.results(*COPIES, "--benchmark_repetitions=4", "--benchmark_enable_random_interleaving",
                                double="fault=flip_bit,faulty_gpu=0", status=1)
        self.assertEqual(len(document["failures"]), 2)
        self.assertEqual([row["run_type"] for row in document["benchmarks"]].count("iteration"), 8)

    def test_a_hung_gpu_fails_at_the_deadline_and_the_rest_runs(self):
        document = self.results("--benchmark_filter=DMA/copy/src:gpu0/dst:gpu0|CPU/read", "--size=256K",
                                "--deadline=2", double="fault=hang", status=1)
        self.assertIn("gpu0 did not finish in time", document["failures"][0]["message"])
        self.assertTrue(document["benchmarks"][0]["name"].startswith("CPU/read"))

    def stop_after_one_result(self, number):
        arguments = command("--benchmark_filter=CPU/", "--size=4K..64M", "--benchmark_min_time=0.2",
                            "--benchmark_out=run.json")
        with subprocess.Popen(arguments, cwd=self.folder, stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, text=True) as suite:
            first = next(line for line in suite.stdout if line.startswith("CPU/"))
            suite.send_signal(number)
            later = suite.stdout.read().splitlines()
        return suite.returncode, [line.split()[0] for line in [first, *later] if "/manual_time" in line]

    def test_a_signal_keeps_every_finished_benchmark(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            status, printed = self.stop_after_one_result(number)
            self.assertEqual(status, 128 + number)
            document = strict_json((self.folder / "run.json").read_text())
            self.assertEqual([row["name"] for row in document["benchmarks"]], printed)
            self.assertEqual(document["failures"], [])
            self.assertLess(len(printed), 80)

    def test_a_kill_leaves_the_earlier_file_whole(self):
        (self.folder / "run.json").write_text("earlier")
        self.stop_after_one_result(signal.SIGKILL)
        self.assertEqual([(file.name, file.read_text()) for file in self.folder.iterdir()],
                         [("run.json", "earlier")])

    def test_lost_output_is_an_error(self):
        one = ("--benchmark_filter=CPU/read", "--size=4K")
        self.assertIn("No space left", self.suite(*one, "--benchmark_out=/dev/full", status=1).stderr)
        reader, writer = os.pipe()
        os.close(reader)
        run = subprocess.run(command(*one, "--benchmark_out=run.json"), cwd=self.folder,
                             stdout=writer, stderr=subprocess.PIPE, text=True)
        os.close(writer)
        self.assertEqual(run.returncode, 1)
        self.assertIn("Broken pipe", run.stderr)
        self.assertTrue(strict_json((self.folder / "run.json").read_text())["benchmarks"])


if __name__ == "__main__":
    unittest.main()
