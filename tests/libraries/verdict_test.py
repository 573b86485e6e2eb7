"""What `xbench_report check` makes of collectives beside their links, in made-up runs."""

import json
import sys
from itertools import permutations
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / "report"))

from synthetic import SIZE, ReportTest, document, main, rows

GIB = 1 << 30


def factor(operation, members):
    return {"all_reduce": 2 * (members - 1) / members, "broadcast": 1, "send_recv": 1}.get(
        operation, (members - 1) / members)


def transfer(engine, source, destination, executor, size, **more):
    ends = [[{"device": each, "memory": "device"}] for each in (source, destination)]
    return {"engine": engine, "executor": executor, "sources": ends[0], "destinations": ends[1], "pace": "queued",
            "bytes": size, "sub_executors": 1, **more}


class Run:
    """Hosts of like GPUs, each with a NIC. Rates are in GB/s; `slow` has those of some links, by their ends."""

    def __init__(self, hosts=1, gpus=8, kind="nvlink", switched=True, rate=370, ceiling=450, slow=None, links=True,
                 model="NVIDIA H100 80GB HBM3", variables=None):
        self.hosts = [[f"r{host}-gpu{i}" if hosts > 1 else f"gpu{i}" for i in range(gpus)] for host in range(hosts)]
        self.gpus = [gpu for host in self.hosts for gpu in host]
        self.slow, self.rows = slow or {}, []
        pairs = [(a, b) for host in self.hosts for a in host for b in host if a != b]
        self.context = {
            "xbench_devices": [{"id": gpu, "kind": "gpu", "name": model, "numa_node": 0} for gpu in self.gpus],
            "xbench_links": [{"from": a, "to": b, "kind": kind, "hops": 1, "peer_access": True, "switched": switched}
                             for a, b in pairs],
            "xbench_ranks": [{"rank": host, "host_name": f"node{host}"} for host in range(hosts) if hosts > 1],
            "xbench_libraries": [{"name": "NCCL", "version": "2.28.9", "variables": variables or {}}]}
        for a, b in pairs if links else []:
            self.link(a, b, a, rate, ceiling)
        for own, following in zip(self.hosts, self.hosts[1:] + self.hosts[:1]) if hosts > 1 else []:
            for index, (a, b) in enumerate(zip(own, following)):
                self.link(a, b, a.replace("gpu", "nic"), 48, 50, sub_index=index)

    def link(self, a, b, by, rate, ceiling, **more):
        axes = {"kind": "preset", "family": "collectives", "operation": "link", "sources": [{"device": a}],
                "destinations": [{"device": b}], "executor": by, "bytes": SIZE, "fills_path": True,
                "transfers": [transfer("nic_write" if more else "gfx", a, b, by, SIZE, **more)]}
        self.rows.append(rows(f"collectives/link/src:{a}/dst:{b}", [SIZE / self.slow.get((a, b), rate)] * 3,
                              axes=axes, **({"ceiling_bytes_per_second": ceiling * 1e9} if ceiling else {})))

    def add(self, bus, operation="all_reduce", size=GIB, gpus=None, late=None, **more):
        gpus = gpus or self.gpus
        time = size * factor(operation, len(gpus)) / bus
        axes = {"kind": "preset", "family": "collectives", "operation": operation, "bytes": size,
                "transfers": [transfer(operation, gpu, gpu, gpu, size) for gpu in gpus]}
        own = [{"real_time": time if late in (None, gpu) else time / 2} for gpu in gpus]
        self.rows.append(rows(f"collectives/{operation}/first:{gpus[0]}/gpus:{len(gpus)}/bytes:{size}", [time], size,
                              axes=axes, transfers=own, library="NCCL 2.28.9", **more))
        return self


class RankForEachGpu(Run):
    """One host of eight ranks, each of which sees all GPUs or only its own."""

    def __init__(self, sees_all, slow=None, host="node0", model="NVIDIA H100 80GB HBM3"):
        self.gpus = [f"r{rank}-gpu{rank if sees_all else 0}" for rank in range(8)]
        self.slow, self.rows = {(self.gpus[a], self.gpus[b]): rate for (a, b), rate in (slow or {}).items()}, []
        self.context = {
            "xbench_devices": [
                {"id": f"r{rank}-gpu{gpu if sees_all else 0}", "kind": "gpu", "name": model, "numa_node": 0,
                 "uuid": f"GPU-{gpu}", "pci_address": f"0000:{gpu}0:00.0", "active_links": 18, "expected_links": 18}
                for rank in range(8) for gpu in (range(8) if sees_all else [rank])],
            "xbench_links": [
                {"from": f"r{rank}-gpu{a}", "to": f"r{rank}-gpu{b}", "kind": "nvlink", "hops": 1, "peer_access": True,
                 "switched": True} for rank in range(8) for a, b in permutations(range(8), 2) if sees_all],
            "xbench_ranks": [{"rank": rank, "host_name": host} for rank in range(8)]}
        for a, b in permutations(self.gpus, 2):
            self.link(a, b, a, 370, 450 if sees_all else None)


class Verdict(ReportTest):
    def check(self, run, *flags, status=0):
        self.write("run.json", document(*run.rows, **run.context))
        self.json = json.loads(self.report("check", "run.json", "--format=json", *flags, status=status).stdout)
        return self.report("check", "run.json", *flags, status=status).stdout

    def test_healthy_collectives_pass_and_a_switch_that_sums_is_not_impossible(self):
        run = Run().add(480).add(355, "all_gather").add(330, "all_to_all").add(200, "send_recv").add(360, "broadcast")
        text = self.check(run.add(1, size=65536), "--strict")
        self.assertEqual((self.json["measured"], self.json["judged"]), (62, 61), text)

    def test_a_collective_far_below_healthy_links_is_the_librarys_fault(self):
        text = self.check(Run(variables={"NCCL_MAX_NCHANNELS": "4\x1b"}).add(190).add(355, "all_gather"), status=1)
        self.assertRegex(text, "1 slow collective is held back by NCCL 2.28.9, and not by the links: they allow "
                               r"370(\.0)? GB/s, and all_reduce reaches only 190(\.0)? GB/s. .*NCCL_MAX_NCHANNELS=4")
        self.assertNotIn("\x1b", text)
        self.assertEqual(text.count("Cause"), 1, text)

    def test_a_slow_link_that_accounts_for_it_is_named_and_the_library_cleared(self):
        text = self.check(Run(slow={("gpu2", "gpu5"): 90}).add(88).add(85, "all_gather"), status=1)
        self.assertIn("2 slow collectives are held back by the link from gpu2 to gpu5, which gives only 90", text)
        self.assertNotIn("Look at its configuration", text)

    def test_a_slow_link_does_not_excuse_what_it_cannot_account_for(self):
        for link, bus in ((250, 40), (20, 190)):
            text = self.check(Run(slow={("gpu2", "gpu5"): link}).add(bus), status=1)
            self.assertIn("1 slow collective is held back by NCCL 2.28.9", text)

    def test_send_and_receive_depends_only_on_its_own_ring(self):
        text = self.check(Run(slow={("gpu2", "gpu5"): 60}).add(58, "send_recv"), status=1)
        self.assertIn("held back by NCCL", text)
        text = self.check(Run(slow={("gpu2", "gpu3"): 60}).add(58, "send_recv"), status=1)
        self.assertIn("held back by the link from gpu2 to gpu3", text)

    def test_direct_links_add_up(self):
        mesh = {"kind": "xgmi", "switched": False, "rate": 48, "ceiling": 64, "model": "AMD Instinct MI300X"}
        self.check(Run(**mesh).add(310).add(290, "all_to_all").add(44, "send_recv"), "--strict")
        self.assertIn("they allow 336", self.check(Run(**mesh).add(100), status=1))
        self.assertIn("the link from gpu1 to gpu6",
                      self.check(Run(**mesh, slow={("gpu1", "gpu6"): 20}).add(130), status=1))

    def test_pcie_paths_are_allowed_to_share_their_uplinks(self):
        pcie = {"kind": "pcie", "switched": False, "rate": 25, "ceiling": 32, "model": "NVIDIA L40"}
        self.check(Run(**pcie).add(8))
        self.assertIn("at what the links share", self.check(Run(**pcie).add(1), status=1))

    def test_between_hosts_the_nics_of_a_host_add_up_and_a_rail_has_one(self):
        def cluster(**options):
            return Run(hosts=4, gpus=4, **options)

        rails = list(zip(*cluster().hosts))
        self.check(cluster().add(185).add(46, gpus=rails[0]).add(55, "all_to_all"), "--strict")
        self.assertIn("they allow 192", self.check(cluster().add(45), status=1))
        run = cluster(slow={("r2-gpu1", "r3-gpu1"): 10}).add(39).add(46, gpus=rails[0]).add(9.5, gpus=rails[1])
        self.assertIn("2 slow collectives are held back by the link from r2-gpu1 to r3-gpu1 (r2-nic1 to r3-nic1)",
                      self.check(run, status=1))

    def test_a_straggler_is_named(self):
        self.assertIn("held back by a straggler: gpu6 takes", self.check(Run().add(180, late="gpu6"), status=1))
        self.assertIn("gpu6 takes", self.check(Run().add(360, late="gpu6")))
        self.assertNotIn("gpu6 takes", self.check(Run().add(360, "broadcast", late="gpu6")))

    def test_a_ring_of_sends_over_unequal_hops_has_no_straggler(self):
        self.assertNotIn("takes", self.check(Run(hosts=4).add(44, "send_recv", late="r0-gpu7")))

    def test_a_rank_for_each_gpu_gets_the_verdicts_of_one_process(self):
        for sees_all in (True, False):
            self.check(RankForEachGpu(sees_all).add(370), "--strict")
            self.assertIn("held back by NCCL", self.check(RankForEachGpu(sees_all).add(190), status=1))
            run = RankForEachGpu(sees_all, slow={(2, 5): 150}).add(148)
            self.assertIn(f"held back by the link from {run.gpus[2]} to {run.gpus[5]}", self.check(run, status=1))

    def test_cards_that_no_rank_sees_together_are_not_taken_for_a_board(self):
        self.assertIn("1 collective had to meet only the levels of PCIe",
                      self.check(RankForEachGpu(False, model="NVIDIA H100 NVL").add(190)))

    def test_a_port_that_trained_low_clears_the_library(self):
        run = Run(hosts=4, slow={("r1-gpu1", "r2-gpu1"): 12, ("r2-gpu1", "r3-gpu1"): 12})
        run.context["xbench_devices"] += [
            {"id": gpu.replace("gpu", "nic"), "kind": "nic", "name": "mlx5_" + gpu[-1],
             "port": {"state": "active", "link_layer": "infiniband",
                      "bytes_per_second": 12.5e9 if gpu == "r2-gpu1" else 50e9}} for gpu in run.gpus]
        for row in (row for link in run.rows for row in link):
            if "r2-gpu1" in row["name"] and "nic" in row["axes"]["executor"]:
                row["axes"]["peer"] = row["axes"]["destinations"][0]["device"].replace("gpu", "nic")
                row["ceiling_bytes_per_second"] = 12.5e9
        text = self.check(run.add(95), status=1)
        self.assertRegex(text, r"held back by the link from .*r2-nic1")
        self.assertNotIn("held back by NCCL", text)

    def test_a_size_that_was_rounded_to_whole_pieces_is_judged(self):
        self.check(Run(gpus=6).add(5, "all_gather", size=(256 << 20) // 96 * 96), status=1)

    def fleet(self, *runs):
        for index, run in enumerate(runs):
            self.write(f"fleet/{index}.json", document(*run.rows, host=f"node{index}", **run.context))
        return self.report("fleet", "fleet", "--format=hosts", status=1).stdout.split()

    def test_a_host_that_lags_behind_the_others_of_its_run_is_named(self):
        run = Run(hosts=4)
        for host, bus in zip(run.hosts, (370, 360, 265, 365)):
            run.add(bus, gpus=host)
        self.assertIn("first:r2-gpu0", self.check(run, status=1))
        self.assertEqual(len(self.json["findings"]), 1)

    def test_fleet_judges_a_collective_that_spans_hosts(self):
        self.assertEqual(self.fleet(Run(hosts=4).add(45)), ["node0", "node1", "node2", "node3"])

    def test_fleet_compares_hosts_that_ran_a_rank_for_each_gpu(self):
        self.assertEqual(self.fleet(*(RankForEachGpu(True, host=f"node{host}").add(300 if host == 2 else 480)
                                      for host in range(6))), ["node2"])

    def test_compare_shows_a_new_variable_and_points_to_the_library(self):
        for file, run in (("a.json", Run().add(370)), ("b.json", Run(variables={"NCCL_ALGO": "Tree"}).add(190))):
            self.write(file, document(*run.rows, **run.context))
        text = self.report("compare", "a.json", "b.json", status=1).stdout
        self.assertIn("NCCL_ALGO: (default) -> Tree", text)
        self.assertIn("runs through the library", text)

    def test_a_published_floor_holds_for_its_own_machine_and_size(self):
        self.check(Run().add(400).add(465, size=16 * GIB), "--strict")
        self.check(Run(gpus=4).add(360, size=16 * GIB), "--strict")
        self.check(Run().add(370, size=16 * GIB))
        self.assertRegex(self.check(Run().add(370, size=16 * GIB), "--strict", status=1), r"460(\.0)? GB/s is normal")
        self.assertIn("only a run with its links tells which",
                      self.check(Run(links=False).add(370, size=16 * GIB), "--strict", status=1))

    def test_without_links_or_on_a_shared_gpu_nothing_is_judged(self):
        self.assertIn("1 collective could not be held against the links", self.check(Run(links=False).add(5)))
        self.assertEqual(self.json["judged"], 0)
        self.check(Run().add(5, size=16 * GIB, marks=["shared_gpu"]), "--strict")
        self.assertEqual(self.json["judged"], 56)

    def test_a_users_references_come_last_and_are_checked(self):
        self.write("own.json", {"references": [{"collective": "all_gather", "gpus": 8, "slow_gb_per_s": 360}]})
        self.check(Run().add(355), "--references=own.json")
        self.check(Run().add(355, "all_gather"), "--references=own.json", status=1)
        for entry, words in (({"collective": "reduce"}, "all_reduce"), ({"link": "nvlink", "gpus": 8}, "goes with"),
                             ({"collective": "broadcast", "engine": "dma"}, "a collective has none")):
            self.write("own.json", {"references": [{**entry, "slow_percent": 50}]})
            self.assertIn(words, self.report("check", "run.json", "--references=own.json", status=2).stderr)


if __name__ == "__main__":
    main()
