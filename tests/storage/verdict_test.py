"""What xbench_report makes of disks, in made-up runs."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "report"))

from synthetic import SIZE, ReportTest, around, document, main, rows


def run(rate, model="Quick ext4", slow_gpu=None, host="node0", **more):
    """Three GPUs read one disk at `rate` GB/s."""
    gpus = ["gpu0", "gpu1", "gpu2"]
    reads = []
    for gpu in gpus:
        for operation, source, destination in (("read", "disk0", gpu), ("write", gpu, "disk0")):
            axes = {"kind": "pair", "family": "FILE", "operation": operation, "sources": [{"device": source}],
                    "destinations": [{"device": destination}], "executor": gpu, "bytes": SIZE}
            reads.append(rows(f"FILE/{operation}/src:{source}/dst:{destination}/by:{gpu}",
                              around(SIZE / rate * (4 if gpu == slow_gpu else 1)), axes=axes, **more))
    devices = [{"id": gpu, "kind": "gpu", "name": "NVIDIA L40"} for gpu in gpus]
    return document(*reads, host=host, xbench_devices=[*devices, {"id": "disk0", "kind": "disk", "name": model}])


class Verdict(ReportTest):
    def fleet(self, usual, odd, status):
        for host in range(6):
            self.write(f"fleet/{host}.json", run(**(odd if host == 2 else usual), host=f"node{host}"))
        return self.report("fleet", "fleet", "--format=hosts", status=status).stdout.split()

    def test_a_slow_disk_is_found_only_among_its_model(self):
        self.assertEqual(self.fleet({"rate": 6}, {"rate": 2}, 1), ["node2"])
        self.assertEqual(self.fleet({"rate": 6}, {"rate": 2, "model": "Roomy ext4"}, 0), [])

    def test_the_page_cache_sets_no_standard_and_meets_none(self):
        self.assertEqual(self.fleet({"rate": 20, "marks": ["page_cache"]}, {"rate": 6}, 0), [])
        self.assertIn("only one side went through the page cache",
                      self.report("compare", "fleet/0.json", "fleet/2.json").stdout)
        self.write("expect.json", {"floors": [{"match": "FILE/*", "min_gb_per_s": 5}]})
        self.report("check", "fleet/2.json", "--expect=expect.json")
        self.assertIn("the host's memory may have served",
                      self.report("check", "fleet/0.json", "--expect=expect.json", status=1).stdout)

    def test_a_disk_that_is_slow_to_one_gpu_only_is_not_blamed(self):
        self.write("run.json", run(6, slow_gpu="gpu1"))
        self.assertIn("involve gpu1; the slow part is its path to disk0", self.report("check", "run.json", status=1).stdout)

    def test_a_disk_may_wander_between_runs_and_not_halve(self):
        for file, rate in (("base.json", 6), ("near.json", 5.2), ("half.json", 3)):
            self.write(file, run(rate))
        self.report("compare", "base.json", "near.json")
        self.report("compare", "base.json", "half.json", status=1)


if __name__ == "__main__":
    main()
