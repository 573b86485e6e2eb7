"""Two ranks that copy into each other's memory on a real GPU."""

import subprocess

from harness import command, skip_all
from launcher import QUICK, RankTest, main

LINES = """
1 132 (R0G0->R0G0->R1G0)
1 132 (R1G0->R1G0->R0G0)
1 1 (R0G0->R0D0->R1G0)
1 1 (R1G0->R1D0->R0G0)
1 132 (R1G0->R0G0->N)
2 132 (R0G0->R0G0->R1G0) (R1G0->R1G0->R0G0)
2 1 (R0G0->R0D0->R1G0) (R1G0->R1D0->R0G0)
"""


class OnGpu(RankTest):
    def copy_by(self, handle):
        (self.folder / "lines.cfg").write_text(LINES)
        process = self.start(2, "lines.cfg", "1G", f"--gpu-sharing={handle}", "--benchmark_out=run.json")
        out, err = process.communicate(timeout=200)
        for lack in ("cannot take the descriptor", "fabric handles do not work"):
            if lack in err:
                self.skipTest(err[err.index(lack):].splitlines()[0])
        self.assertEqual(process.returncode, 0, out + err)
        self.assertEqual(out.count("Aggregate (CPU)"), 7)
        print(out)

    def test_ipc_handles(self):
        self.copy_by("ipc")

    def test_descriptors(self):
        self.copy_by("fd")

    def test_fabric_handles(self):
        self.copy_by("fabric")

    def test_presets_on_two_ranks(self):
        for preset in ("a2a", "rings", "poda2a", "podp2p", "smoketest"):
            run = self.measure(2, preset, "4M", "--alias-gpus=2", "--byte-offset=4", *QUICK)
            self.assertGreater(len(run.rows), 0)


if __name__ == "__main__":
    if subprocess.run(command("topology", "--require=gpu"), capture_output=True).returncode:
        skip_all("this machine has no GPU")
    main()
