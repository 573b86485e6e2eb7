"""Emulated NVMe disks under a real kernel: block devices, a full disk, an I/O error.

Run on the host, this file makes the disks, boots the guest and runs itself there.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import SANITIZED, SuiteTest, skip_all

ONCE = ("--size=1M", "--benchmark_dry_run", "--telemetry=off")
FILES = ("--benchmark_filter=FILE.*by:cpu1", *ONCE)
MKFS = shutil.which("mkfs.ext4", path=os.environ["PATH"] + ":/usr/sbin:/sbin")


def device(serial):
    [controller] = [each for each in Path("/sys/class/nvme").iterdir() if (each / "serial").read_text().strip() == serial]
    return f"/dev/{controller.name}n1"


def digest(path):
    return hashlib.sha256(Path(path).read_bytes()).digest()


def marks(document):
    return [row.get("marks", []) for row in document["benchmarks"]]


class Guest(SuiteTest):
    def mount(self, *options):
        point = self.folder / "disk"
        point.mkdir()
        subprocess.run(["mount", *options, device("ext4"), point], check=True)
        self.addCleanup(subprocess.run, ["umount", point], check=True)
        return point

    def test_a_folder_is_measured_past_the_cache_and_its_device_is_not_written(self):
        point = self.mount()
        document = self.results("--storage=disk", *FILES)
        self.assertEqual((marks(document), [row["io_uring"] for row in document["benchmarks"]]), ([[], []], [1, 1]))
        disk = document["context"]["xbench_devices"][-1]
        self.assertEqual((disk["device"], disk["file_system"], disk["model"], disk["numa_node"]),
                         (device("ext4"), "ext4", "QEMU NVMe Ctrl", 1))
        self.assertEqual(os.listdir(point), ["lost+found"])
        run = self.suite(f"--storage={device('ext4')}", "--storage-allow-block-write", *FILES, status=2)
        self.assertIn("mounted or otherwise in use", run.stderr)

    def test_a_file_system_that_ignores_o_direct_is_marked(self):
        self.mount("-o", "data=journal")
        self.assertEqual(marks(self.results("--storage=disk", *FILES)), [["page_cache"]] * 2)

    def test_a_full_disk_is_refused_before_anything_is_written(self):
        point = self.mount()
        with (point / "filler").open("wb") as file:
            self.addCleanup((point / "filler").unlink)
            os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(point).free - (1 << 20))
        self.assertRegex(self.suite("--storage=disk", *FILES, status=2).stderr, "has 0 MiB to spare.*free some space")

    def test_a_block_device_is_written_only_with_its_own_variable(self):
        raw = device("raw")
        before = digest(raw)
        document = self.results(f"--storage={raw}", *FILES, env={"TB_STORAGE_ALLOW_OVERWRITE": "1"})
        self.assertEqual((marks(document), digest(raw)), ([["not_validated"]], before))
        document = self.results(f"--storage={raw}", *FILES, env={"TB_STORAGE_ALLOW_BLOCK_WRITE": "1"})
        self.assertEqual(marks(document), [[], []])
        self.assertNotEqual(digest(raw), before)

    def test_an_io_error_fails_that_disks_benchmarks_alone(self):
        for way in ("io_uring", "threads"):
            document = self.results(f"--storage={device('bad')},{device('raw')}", f"--storage-io={way}",
                                    "--storage-request-bytes=64K", *FILES, status=1)
            [failure], [row] = document["failures"], document["benchmarks"]
            self.assertRegex(failure["message"], r"disk0 .*a read at byte \d+ failed: .*dmesg")
            self.assertIn("src:disk1", row["name"])


def boot():
    if SANITIZED:
        skip_all("a sanitized program is too large and slow for the guest")
    if MKFS is None:
        skip_all("needs e2fsprogs")
    here = Path(__file__).resolve()
    with tempfile.TemporaryDirectory(prefix="xbench-guest-") as scratch:
        for name in ("raw", "bad"):
            Path(scratch, name).write_bytes(os.urandom(4 << 20))
        subprocess.run([MKFS, "-q", "-b4096", "-Elazy_itable_init=0", f"{scratch}/ext4", "128M"], check=True,
                       capture_output=True)
        Path(scratch, "errors").write_text('[inject-error]\nevent = "read_aio"\nerrno = "5"\nsector = "1030"\n')
        devices = "-device pxb-pcie,id=node1,bus_nr=16,numa_node=1"
        for slot, name in enumerate(("ext4", "raw", "bad")):
            source = f"blkdebug:{scratch}/errors:" if name == "bad" else ""
            devices += (f" -device pcie-root-port,id=port{slot},bus=node1,chassis={slot + 1}"
                        f" -drive file={source}{scratch}/{name},format=raw,if=none,id={name}"
                        f" -device nvme,drive={name},serial={name},bus=port{slot}")
        return subprocess.run(
            [here.parents[2] / "ci/run-in-guest", "env", "XBENCH_IN_GUEST=1",
             *(f"{name}={os.environ[name]}" for name in ("XBENCH_BIN_DIR", "PYTHONPATH")),
             sys.executable, "-B", here, "-v"],
            env={**os.environ, "GUEST_SCRATCH": f"{scratch}/shared", "GUEST_TIMEOUT": "550", "GUEST_DEVICES": devices,
                 "GUEST_MODULES": "crc32c_generic crct10dif_generic crc64_rocksoft_generic nvme ext4"}).returncode


if __name__ == "__main__":
    if "XBENCH_IN_GUEST" in os.environ:
        unittest.main()
    sys.exit(boot())
