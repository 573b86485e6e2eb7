"""A module without code for the GPU names the build flag. Needs no GPU."""

import os
import subprocess
import unittest
from pathlib import Path

from harness import SuiteTest, skip_all

SOURCE = Path(__file__).resolve().parents[2]
PROGRAM = """
#include <cstdio>
#include "executors/gpu/module/vendor.h"
int main() {
  try {
    xbench::vendor::Check(STATUS, "launch");
  } catch (const xbench::Error& error) {
    std::puts(error.what());
  }
}
"""
NVCC, HIPCC = (os.environ.get(name) for name in ("XBENCH_NVCC", "XBENCH_HIPCC"))


class NoCode(SuiteTest):
    def message(self, status, *compiler):
        (self.folder / "main.cu").write_text(PROGRAM.replace("STATUS", status))
        subprocess.run([*compiler, "-std=c++20", "-O0", "-w", f"-I{SOURCE}", "main.cu"], cwd=self.folder,
                       env={**os.environ, "HIP_PLATFORM": "amd"}, check=True)
        return subprocess.check_output([self.folder / "a.out"], text=True)

    @unittest.skipUnless(NVCC, "the CUDA module was not built")
    def test_cuda(self):
        self.assertRegex(self.message("cudaErrorNoKernelImageForDevice", NVCC, "--expt-relaxed-constexpr"),
                         "^launch: .*; rebuild with -DCMAKE_CUDA_ARCHITECTURES=")

    @unittest.skipUnless(HIPCC, "the HIP module was not built")
    def test_hip(self):
        self.assertRegex(self.message("hipErrorNoBinaryForGpu", HIPCC, "--offload-arch=gfx90a"),
                         "^launch: .*; rebuild with -DCMAKE_HIP_ARCHITECTURES=")


if __name__ == "__main__":
    if not NVCC and not HIPCC:
        skip_all("no GPU module was built")
    unittest.main()
