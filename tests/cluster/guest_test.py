"""Two ranks that move RDMA traffic on soft-RoCE: one boot of guest_runs.sh."""

import itertools
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BIN, SANITIZED, skip_all, strict_json
from launcher import need_mpi

HERE = Path(__file__).resolve().parent
NICS = [f"r{rank}-nic{nic}" for rank in (0, 1) for nic in (0, 1)]


def nics_of(name):
    return tuple(part[3:] for part in name.split("/") if part[:3] in ("by:", "to:"))


class Guest(unittest.TestCase):
    folder = None

    def text(self, name):
        return (self.folder / name).read_text()

    def rows(self, name):
        self.assertEqual(self.text(f"{name}.status"), "0\n", self.text(f"{name}.err"))
        document = strict_json(self.text(f"{name}.json"))
        self.assertEqual(document["failures"], [])
        for row in document["benchmarks"]:
            self.assertLessEqual(set(row.get("marks", [])), {"ragged_start"})
        return document["benchmarks"]

    def test_writes_reads_and_round_trips_between_ranks(self):
        rows = self.rows("pairs")
        across = [pair for pair in itertools.product(NICS, NICS) if pair[0][:2] != pair[1][:2]]
        for operation, count in (("write", 1), ("read", 1), ("latency", 2)):
            own = [row for row in rows if row["name"].startswith(f"NIC/{operation}/")]
            self.assertCountEqual([nics_of(row["name"]) for row in own], across * count)
            for row in own:
                self.assertIn("p50_ns" if operation == "latency" else "bytes_per_second", row)

    def test_nicrings(self):
        [row] = self.rows("nicrings")
        self.assertEqual([each["route"] for each in row["transfers"]],
                         [f"R{r}C0->R{1 - r}I{n}.{n}@read->R{1 - r}C0" for r in (0, 1) for n in (0, 1)])
        rates = " +".join(f"{each['bytes_per_second'] / 1e9:.2f}" for each in row["transfers"][2:])
        self.assertRegex(self.text("nicrings.out"), rf"Rank 01 \S* +{rates} (.|\n)*MIN(.|\n)*Aggregate bandwidth")

    def test_nicp2p(self):
        rows = self.rows("nicp2p")
        self.assertCountEqual([nics_of(row["name"]) for row in rows], itertools.product(NICS, NICS))
        slowest = max((row for row in rows if len(set(nics_of(row["name"]))) == 2), key=lambda row: row["real_time"])
        ends = " +".join(f"R0{nic[1]} NIC 0{nic[-1]}" for nic in nics_of(slowest["name"]))
        self.assertRegex(self.text("nicp2p.out"), rf"10 fastest pairs(.|\n)*10 slowest pairs\n.*\n.*\n *{ends}")

    def test_nica2a(self):
        [row] = self.rows("nica2a")
        self.assertEqual(len({each["route"] for each in row["transfers"]}), 12)
        self.assertRegex(self.text("nica2a.out"), "Group 0\n.*R00 NIC 00 +R00 NIC 01 +R01 NIC 00 +R01 NIC 01")

    def test_a_line_s_write_and_read_cross_the_wire(self):
        [row] = self.rows("line")
        self.assertEqual([each["route"] for each in row["transfers"]],
                         ["R1C0->R1I0.1->R0C1", "R0C3->R1I1.0@read->R1C0"])
        self.assertGreater(int(self.text("line.after")) - int(self.text("line.before")), 2 * row["iterations"] << 20)

    def test_the_port_is_each_rank_s_own(self):
        self.assertEqual(self.text("own_port.status"), "2\n")
        self.assertRegex(self.text("own_port.err"), "rank 1: leaving out .*port 2")

    def test_a_rank_that_lacks_a_nic_is_measured_with_the_rest(self):
        used = {nic for row in self.rows("one_nic_less") for nic in nics_of(row["name"])}
        self.assertEqual(used, set(NICS) - {"r1-nic1"})
        self.assertRegex(self.text("one_nic_less.err"), r"rank 1: leaving out nic1 \(rxe1\)")


if __name__ == "__main__":
    need_mpi()
    if SANITIZED:
        skip_all("a sanitized program is too large and slow for the guest")
    with tempfile.TemporaryDirectory(prefix="xbench-guest-") as scratch:
        boot = subprocess.run([HERE.parent.parent / "ci/run-in-guest", HERE / "guest_runs.sh", BIN], cwd=scratch,
                              env={**os.environ, "GUEST_SCRATCH": scratch, "GUEST_TIMEOUT": "1400"})
        if boot.returncode == 77:
            skip_all("this machine cannot run the guest, for the reason above")
        boot.check_returncode()
        Guest.folder = Path(scratch)
        unittest.main()
