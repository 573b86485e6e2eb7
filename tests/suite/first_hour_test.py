"""What a new user tries first: help, some devices only, another tool's names."""

import re
import shlex
import subprocess
import unittest
from pathlib import Path

from harness import BIN, SuiteTest, strict_json

FOUR = "gpus=4"


class Help(SuiteTest):
    def test_it_is_short_and_leads_with_the_jobs(self):
        lines = self.suite("--help").stdout.splitlines()
        self.assertLess(len(lines), 65)
        self.assertIn("xbench_suite healthcheck", lines[3])
        self.assertRegex("\n".join(lines[:24]), "(?s)xbench_report check.*xbench_report fleet")

    def test_the_topics_hold_every_option(self):
        def flags(*arguments):
            return set(re.findall(r"(?m)^  (--[\w-]+)", self.suite(*arguments).stdout))

        topics = set(re.findall(r"(?m)^  xbench_suite help ([a-z-]+) ", self.suite("--help").stdout)) - {"all"}
        every = flags("help", "all")
        self.assertGreater(len(every), 150)
        self.assertEqual(every - {"--version"}, set().union(*(flags("help", topic) for topic in topics)))
        self.assertIn("--nic-port", flags("help", "NIC"))
        self.assertIn("lists the topics", self.suite("help", "weather", status=2).stderr)

    def test_a_preset_or_command_has_its_own(self):
        own = self.suite("p2p", "--help").stdout
        self.assertRegex(own, r"--num-cpu-se .*\(default 4\) \[NUM_CPU_SE\]")
        self.assertNotIn("A2A_MODE", own)
        self.assertEqual(own, self.suite("help", "p2p").stdout)
        self.assertIn("--expect", self.suite("-h", "healthcheck").stdout)
        self.assertIn("--format text|json", self.suite("topology", "--help").stdout)


class SomeDevices(SuiteTest):
    def test_the_default_run_keeps_to_them_under_their_own_numbers(self):
        every, some = self.names(double=FOUR), self.names("--gpu-indices=3,1", double=FOUR)
        pairs = [name for name in some if name[0].isupper()]
        self.assertEqual(pairs, [name for name in every if name[0].isupper() and not re.search("gpu[02]", name)])
        self.assertEqual(self.names("--gpu-indices=0-3", double=FOUR), every)

    def test_a_pattern_of_some_gpus_has_a_name_of_its_own_and_is_judged(self):
        self.suite("--gpu-indices=0,1,3", "--benchmark_filter=^host_to_all/dma|DMA/copy", "--size=1M",
                   "--benchmark_dry_run", "--benchmark_out=run.json", double=FOUR)
        [row] = [row for row in strict_json((self.folder / "run.json").read_text())["benchmarks"]
                 if "host_to_all" in row["name"]]
        self.assertIn("/only:gpu0-1_3/", row["name"])
        self.assertEqual(re.findall(r"->G(\d)", row["label"]), ["0", "1", "3"])
        check = subprocess.run([BIN / "xbench_report", "check", self.folder / "run.json"], capture_output=True, text=True)
        self.assertNotIn("gpu2", check.stdout)
        self.assertEqual(check.stderr, "")

    def test_every_gpu_preset_uses_them_and_no_other(self):
        presets = re.findall(r"(?m)^(\w+)  ", self.suite("presets").stdout)
        with_nics = {"a2a_n", "nicp2p", "nicrings", "nica2a"}
        on_one = {"gfxsweep", "tdmsweep"}
        self.assertGreater(len(presets), 20)
        for preset in set(presets) - with_nics - on_one:
            with self.subTest(preset):
                run = self.suite("dryrun", preset, double=FOUR, env={"GPU_INDICES": "1,3", "SWEEP_TEST_LIMIT": "50",
                                                                     "A2A_DIRECT": "0", "TB_STORAGE_PATHS": "."})
                self.assertEqual(set(re.findall(r"\b[GFUDBT](\d)\b", run.stdout)), {"1", "3"})
                self.assertNotIn("--gpu-indices", run.stderr)

    def test_p2p_has_a_table_of_them(self):
        table = self.suite("p2p", "64K", "--gpu-indices=1,3", "--benchmark_dry_run", double=FOUR).stdout
        self.assertEqual(set(re.findall(r"GPU 0(\d)", table)), {"1", "3"})

    def test_a_wildcard_keeps_to_them_and_another_device_is_refused(self):
        listed = self.suite("dryrun", "1M", "1 4 (G1->G1->G*)", "--gpu-indices=1,2", double=FOUR).stdout
        self.assertEqual(set(re.findall(r"\bG(\d)", listed)), {"1", "2"})
        refused = self.suite("cmdline", "1M", "1 4 (G0->G0->G1)", "--gpu-indices=1", double=FOUR, status=2)
        self.assertIn("--gpu-indices", refused.stderr)

    def test_numa_nodes_are_chosen_alike(self):
        file = f"--topology={self.shared('topologies/nvidiaDGX2.xml')}"
        names = self.names(file, "--cpu-indices=1", "--gpu-indices=8,9")
        self.assertEqual({word for name in names for word in re.findall(r"[cg]pu\d+", name)}, {"cpu1", "gpu8", "gpu9"})

    def test_a_device_that_is_not_there_is_refused(self):
        self.assertIn("the GPUs 0 to 3", self.suite("--gpu-indices=4", double=FOUR, status=2).stderr)
        self.assertIn("no such NUMA node", self.suite("--cpu-indices=4000", status=2).stderr)
        self.assertIn("needs 2 GPUs", self.suite("a2a", "--gpu-indices=2", double=FOUR, status=2).stderr)
        self.assertIn("within --gpu-indices", self.suite(
            "--gpu-indices=2", "--benchmark_filter=gpu1", double=FOUR, status=2).stderr)


class Nvbandwidth(SuiteTest):
    def answer(self, *arguments):
        return shlex.split(self.suite(*arguments, double=FOUR, status=2).stderr.splitlines()[-1])[1:]

    def test_each_case_of_the_manual_is_answered_with_its_filter(self):
        page = (Path(__file__).parents[2] / "docs/benchmarks.md").read_text().split("## Coming from nvbandwidth")[1]
        cases = [case for line in page.splitlines() if line.startswith("| `") and "multinode" not in line
                 for case in re.findall(r"`([\w*]+)`", line.split("|")[1])]
        self.assertEqual(len(cases), 19)
        for case in cases:
            with self.subTest(case):
                engine = self.answer(case.replace("*", "ce"))
                self.assertIn(f"`{engine[0].removeprefix('--benchmark_filter=')}`", page)
                self.assertTrue(self.names(*engine, double=FOUR))
                if "*" in case:
                    kernel = self.names(*self.answer(case.replace("*", "sm")), double=FOUR)
                    self.assertTrue(kernel and all("gfx" in name.lower() for name in kernel))

    def test_wherever_the_name_is_typed(self):
        case = "host_to_device_memcpy_ce"
        for arguments in (("-t", case), (f"--testcase={case}",), (f"--benchmark_filter={case}",), ("help", case)):
            self.assertEqual(self.answer(*arguments), ["--benchmark_filter=DMA/copy/src:cpu"])


class Topology(SuiteTest):
    def test_json_describes_the_devices_as_a_result_does(self):
        machine = strict_json(self.suite("topology", "--format=json", double="gpus=2").stdout)
        context = self.results("--benchmark_filter=CPU/read", "--size=4K", "--benchmark_dry_run",
                               double="gpus=2")["context"]
        self.assertEqual(machine["links"], context["xbench_links"])
        self.assertEqual([(each["id"], each.get("uuid")) for each in machine["devices"]],
                         [(each["id"], each.get("uuid")) for each in context["xbench_devices"]])
        self.assertIn("--benchmark_format", self.suite("--format=json", status=2).stderr)

    def test_both_forms_give_the_driver(self):
        self.suite("topology", "--save=machine.xml", double="gpus=2")
        saved = self.folder / "machine.xml"
        saved.write_text(re.sub(r"(driver&quot;:&quot;)[^&]*", r"\g<1>580.65.06", saved.read_text()))
        self.assertIn("Driver: 580.65.06\n", self.suite("topology", "--topology=machine.xml").stdout)
        machine = strict_json(self.suite("topology", "--topology=machine.xml", "--format=json").stdout)
        self.assertEqual([each["driver"] for each in machine["devices"] if each["kind"] == "gpu"], ["580.65.06"] * 2)


if __name__ == "__main__":
    unittest.main()
