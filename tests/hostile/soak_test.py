"""ci/soak tells a leak from none. The soak itself is a benchmark."""

import subprocess
import sys
import unittest
from pathlib import Path

from harness import SuiteTest

SOAK = Path(__file__).resolve().parents[2] / "ci/soak"
LEAKY = f"""#!{sys.executable}
import os, time
kept, end = [], time.monotonic() + int(os.environ["SWEEP_TIME_LIMIT"])
while time.monotonic() < end:
    kept.append((b"x" * (1 << 20), open(os.devnull)))
    time.sleep(0.05)
"""


class Soak(SuiteTest):
    def test_it_names_what_grows_and_nothing_else(self):
        program = self.folder / "leaky"
        program.write_text(LEAKY)
        program.chmod(0o755)
        run = subprocess.run([SOAK, "--seconds=4", f"--program={program}"], capture_output=True, text=True)
        self.assertEqual((run.returncode, run.stdout.splitlines()[-1]),
                         (1, "ci/soak: growing: memory, KiB; descriptors"))


if __name__ == "__main__":
    unittest.main()
