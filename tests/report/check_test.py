"""xbench_report check and expect."""

import json
import os
import random
import subprocess
import unittest

from synthetic import (BIN, HOSTILE, ReportTest, device, document, main, name,
                       rows, server)


def slow(*gpus, share=0.7):
    return lambda src, dst: share if src in gpus or dst in gpus else 1


def without_devices(doc):
    del doc["context"]["xbench_devices"], doc["context"]["xbench_links"]
    return doc


def causes(text):
    """Without the resources, which verdict_test.py covers."""
    return [line[7:].split("; the slow part")[0] for line in text.splitlines() if line.startswith("Cause: ")]


class CheckTest(ReportTest):
    def check(self, doc, *options, status):
        return self.report("check", self.write("run.json", doc), *options,
                           status=status).stdout


class LikePairs(CheckTest):
    def test_a_healthy_server_passes_though_one_socket_is_far(self):
        doc = server(rng=random.Random(0))
        self.assertIn("96 of 96 figures judged", self.check(doc, status=0))
        self.assertIn("names alone", self.check(without_devices(doc), status=0))

    def test_one_gpu_at_70_percent_is_named_alone(self):
        for i in range(8):
            doc = server(slow(f"gpu{i}"), random.Random(i))
            expected = [f"all 19 slow benchmarks involve gpu{i}"]
            self.assertEqual(causes(self.check(doc, status=1)), expected)
            self.assertEqual(causes(self.check(without_devices(doc), status=1)), expected)

    def test_smaller_servers(self):
        for gpus, count in [(2, 7), (4, 11)]:
            doc = server(slow("gpu1"), random.Random(0), gpus=gpus)
            self.assertEqual(causes(self.check(doc, status=1)),
                             [f"all {count} slow benchmarks involve gpu1"])

    def test_a_narrow_link_is_named_though_it_lowers_the_ceiling_too(self):
        doc = server(lambda a, b: 0.5 if "gpu5" in a + b and "cpu" in a + b else 1)
        device(doc, "gpu5")["link"]["width"] = 8
        for row in doc["benchmarks"]:
            if "gpu5" in row["name"] and "cpu" in row["name"]:
                row["ceiling_bytes_per_second"] /= 2
        self.assertEqual(causes(self.check(doc, status=1)), [
            "all 4 slow benchmarks involve gpu5; its PCIe link is x8 of x16"])

    def test_two_slow_gpus(self):
        self.assertEqual(causes(self.check(server(slow("gpu2", "gpu6")), status=1)), [
            "19 of the 36 slow benchmarks involve gpu2",
            "19 of the 36 slow benchmarks involve gpu6"])

    def test_one_slow_link(self):
        doc = server(lambda a, b: 0.6 if {a, b} == {"gpu2", "gpu5"} else 1)
        self.assertEqual(causes(self.check(doc, status=1)),
                         ["all 2 slow benchmarks involve gpu2 and gpu5"])

    def test_tolerance(self):
        self.check(server(slow("gpu1", share=0.9)), status=0)
        self.check(server(slow("gpu1", share=0.9)), "--tolerance=5", status=1)

    def test_another_model_or_kind_of_link_is_no_like_pair(self):
        doc = server(slow("gpu1", share=0.8))
        self.check(doc, status=1)
        device(doc, "gpu1")["name"] = "Model B"
        self.check(doc, status=0)
        doc = server(lambda a, b: 0.6 if {a, b} == {"gpu2", "gpu5"} else 1)
        for link in doc["context"]["xbench_links"]:
            if {link["from"], link["to"]} == {"gpu2", "gpu5"}:
                link["kind"] = "pcie"
        self.check(doc, status=0)

    def test_unequal_wiring_passes_but_lost_links_do_not(self):
        def wired(is_narrow):
            def share(a, b):
                return 0.5 if a != b and "cpu" not in a + b and is_narrow(a, b) else 1

            doc = server(share)
            for row in doc["benchmarks"]:
                src, dst = (part[4:] for part in row["name"].split("/")[2:4])
                row["ceiling_bytes_per_second"] *= share(src, dst)
            return doc

        self.check(wired(lambda a, b: int(a[3]) ^ int(b[3]) in (1, 2)), status=0)
        self.assertEqual(causes(self.check(wired(lambda a, b: "gpu5" in a + b), status=1)),
                         ["all 14 slow benchmarks involve gpu5"])

    def test_wide_scatter_is_not_a_fault(self):
        times = [100, 88, 112, 94, 106, 82, 118, 125, 76]
        self.check(document(*(rows(name("CPU/read", f"cpu{i}", None, f"cpu{i}"), [t])
                              for i, t in enumerate(times))), status=0)

    def test_latency_ranks_and_other_name_shapes(self):
        doc = document(*(rows(f"ping/src:r{i}-gpu0-fine", [1500 if i == 2 else 900], 0)
                         for i in range(4)))
        text = self.check(doc, status=1)
        self.assertIn("1.50 us is 60% of the speed of 3 like pairs (900.0 ns)", text)
        self.assertEqual(causes(text), ["the one slow benchmark involves r2-gpu0"])

    def test_a_slow_node_and_a_slow_nic_are_named_with_their_host(self):
        nics = [(rank, nic) for rank in range(6) for nic in range(2)]

        def cluster(slow):
            return document(
                *(rows(f"NIC/write/src:r{a}-cpu0/dst:r{b}-cpu0/by:r{a}-nic{i}/to:r{b}-nic{j}/bytes:4096",
                       [200 if slow & {(a, i), (b, j)} else 100], 4096)
                  for a, i in nics for b, j in nics if a != b),
                xbench_ranks=[{"rank": rank, "host_name": f"node{rank}"} for rank in range(6)],
                xbench_devices=[{"id": f"r{rank}-nic{nic}", "kind": "nic", "name": f"mlx5_{nic}"}
                                for rank, nic in nics])

        self.check(cluster(set()), status=0)
        self.assertEqual(causes(self.check(cluster({(4, 1)}), status=1)),
                         ["all 20 slow benchmarks involve r4-nic1 (mlx5_1 on node4)"])
        self.assertEqual(causes(self.check(cluster({(2, 0), (2, 1)}), status=1)),
                         ["all 40 slow benchmarks involve rank 2 (node2)"])

    def test_the_hops_of_nicrings_are_judged_like_pairs(self):
        def rings(slow, down=None):
            hops = [{"route": f"R{a}G{n}->R{b}I{n}.{n}@read->R{b}G{n}",
                     "bytes_per_second": 5e9 if slow in ((a, n), (b, n)) else 48e9}
                    for a, b in zip(range(6), [*range(1, 6), 0]) for n in range(2)]
            return document(
                rows("nicrings/nic_read/ranks:6/bytes:4096", [100], 4096, transfers=hops),
                xbench_ranks=[{"rank": rank, "host_name": f"node{rank}"} for rank in range(6)],
                xbench_devices=[{"id": f"r{rank}-nic{n}", "kind": "nic", "name": f"mlx5_{n}",
                                 "port": {"state": "down" if (rank, n) == down else "active"}}
                                for rank in range(6) for n in range(2)])

        self.assertIn("12 of 13 figures judged", self.check(rings(None), status=0))
        self.assertEqual(causes(self.check(rings((3, 1)), status=1)),
                         ["all 2 slow benchmarks involve r3-gpu1 (on node3) and r3-nic1 (mlx5_1 on node3)"])
        self.assertIn("rank 5 (node5) has 1 active nic, and most ranks have 2",
                      self.check(rings(None, down=(5, 0)), status=1))

    def test_failures_have_a_common_cause_too(self):
        doc = server()
        broken = {row["run_name"] for row in doc["benchmarks"] if "gpu3" in row["name"]}
        doc["benchmarks"] = [r for r in doc["benchmarks"] if r["run_name"] not in broken]
        doc["failures"] = [{"name": n, "message": HOSTILE} for n in broken]
        text = self.check(doc, status=1)
        self.assertEqual(causes(text), ["all 19 failed benchmarks involve gpu3"])
        self.assertNotIn("\x1b", text)

    def test_it_says_when_it_could_judge_nothing(self):
        text = self.check(document(rows("BM_sort/8", [5])), status=0)
        self.assertIn("0 of 1 figure judged", text)


@unittest.skipUnless((BIN / "xbench_suite_double").exists(), "needs the GPU double")
class SuiteOutput(CheckTest):
    def test_the_gpu_that_corrupts_data_is_named(self):
        suite = subprocess.run(
            [BIN / "xbench_suite_double", "--size=64K", "--benchmark_filter=DMA/copy|/dma/",
             "--benchmark_min_time=1x", "--benchmark_format=json"],
            env={**os.environ, "XBENCH_DOUBLE": "gpus=4,fault=flip_bit,faulty_gpu=2"},
            capture_output=True, check=False)
        expect = self.write("expect.json", {"devices": {"gpu": 8}})
        text = self.check(suite.stdout, "--expect", expect, status=1)
        self.assertRegex(text, r"FAILED .*:gpus/")
        self.assertRegex(causes(text)[0], r"^all \d+ failed benchmarks involve gpu2$")
        self.assertIn("expected 8 gpus, found 4\n", text)


class Ceilings(CheckTest):
    def run_at(self, share, operation="DMA/copy", size=1 << 30, src="cpu0",
               settings=None, **extra):
        return document(rows(name(operation, src, "gpu0", "gpu0", size),
                             [size / 60 / share], size,
                             ceiling_bytes_per_second=60e9, **extra),
                        xbench_settings=settings or {})

    def test_above(self):
        self.assertIn("IMPOSSIBLE", self.check(self.run_at(1.2), status=1))
        self.check(self.run_at(1.2, marks=["fits_in_cache", "above_ceiling"]), status=0)

    def test_far_below(self):
        self.assertIn("only 30% of its ceiling (60.0 GB/s)",
                      self.check(self.run_at(0.3, settings={"size": "1G"}), status=1))
        self.check(self.run_at(0.7), status=0)
        self.check(self.run_at(0.7), "--min-ceiling-share=80", status=1)

    def test_keeping_to_some_devices_excuses_no_figure(self):
        for settings in ({"gpu-indices": "0"}, {"cpu-indices": "0"}, {"num-gpu-devices": "1"}, {"telemetry": "off"}):
            self.check(self.run_at(0.3, settings=settings), status=1)

    def test_further_benchmarks_excuse_no_figure(self):
        for settings in ({"piece-bytes": "4K", "scatter-calls": "both"}, {"percentiles": "50,99"},
                         {"storage": "/scratch", "storage-io": "threads", "storage-request-bytes": "128K"}):
            self.check(self.run_at(0.3, settings=settings), status=1)

    def test_transfers_that_are_slow_by_nature_or_by_choice_pass(self):
        self.check(self.run_at(0.3, size=4096), status=0)
        self.check(self.run_at(0.3, "DMA/bidir"), status=0)
        self.check(self.run_at(0.3, "custom/1"), status=0)
        self.check(self.run_at(0.3, src="cpu0-pageable"), status=0)
        self.assertIn("--sub-executors", self.check(
            self.run_at(0.3, settings={"sub-executors": "1"}), status=0))


class Expectations(CheckTest):
    def against(self, expect, doc, status):
        return self.check(doc, "--expect", self.write("expect.json", expect), status=status)

    def test_floors_from_a_good_run_catch_what_like_pairs_cannot(self):
        expect = self.report("expect", self.write("good.json", server())).stdout
        self.assertEqual(json.loads(expect)["devices"], {"cpu": 2, "gpu": 8})
        self.against(expect, server(lambda a, b: 0.95), status=0)
        all_slow = server(lambda a, b: 0.8)
        self.check(all_slow, status=0)
        (cause,) = causes(self.against(expect, all_slow, status=1))
        self.assertRegex(cause, "^all 96 slow benchmarks show uniform slowness: .* the whole machine")
        for doc in [server(gpus=6), without_devices(server(gpus=6))]:
            self.assertIn("expected 8 gpus, found 6", self.against(expect, doc, status=1))

    def test_margin_latency_and_odd_names(self):
        def run(time):
            return document(rows("BM<a[1]*>\\", [time], 0), rows(HOSTILE, [5]))

        expect = self.report("expect", self.write("good.json", run(100)), "--margin=50")
        self.against(expect.stdout, run(199), status=0)
        self.assertIn("limit of 200.0 ns", self.against(expect.stdout, run(201), status=1))

    def test_expect_refuses_a_bad_run_and_an_existing_file(self):
        bad = self.write("bad.json", server(slow("gpu5")))
        self.assertEqual(self.report("expect", bad, status=1).stdout, "")
        good = self.write("good.json", server(gpus=2))
        self.report("expect", good, "--out=floors.json")
        self.report("expect", good, "--out=floors.json", status=2)

    def test_a_floor_that_applies_to_nothing_fails(self):
        doc = document(rows("CPU/latency", [80], 0))
        for pattern, cause in [("latency", "whole name"), ("CPU/*", "use max_ns")]:
            self.assertIn(cause, self.against(
                {"floors": [{"match": pattern, "min_gb_per_s": 1}]}, doc, status=1))

    def test_a_file_as_people_type_it(self):
        typed = ('\ufeff// Rack 4\r\n{"Devices": {"GPU": "8",}, /* host links */\r\n'
                 ' "floors": [{"match": "DMA/copy/src:cpu0/dst:gpu?/*", '
                 '"min_gb_per_s": "40"}, // far socket\r\n]}')
        self.assertIn("4 findings", self.against(typed, server(), status=1))

    def test_patterns_match_as_in_the_shell(self):
        doc = document(*(rows(each, [100], 0) for each in ["a/b/c", "a/b/d", "a/x/c", "ab/c", "a/[b]/c"]))
        for pattern, count in [("a/b/c", 1), ("a/*", 4), ("*/c", 4), ("*/b/*", 2), ("a[/]b/?", 2), ("a/[bx]/c", 2),
                               ("a/\\[b]/c", 1), ("a\\/b/*", 2), ("a*c", 4)]:
            with self.subTest(pattern):
                text = self.against({"floors": [{"match": pattern, "max_ns": 50}]}, doc, status=1)
                self.assertEqual(text.count("SLOW "), count)

    def test_too_many_loose_patterns_are_refused(self):
        run = self.write("run.json", document([{"name": f"n{i}", "real_time": 1} for i in range(8000)]))
        self.write("expect.json", {"floors": [{"match": f"*{i}", "max_ns": 5} for i in range(8000)]})
        self.assertIn("limit is", self.report("check", run, "--expect=expect.json", status=2).stderr)

    def test_mistakes_are_named(self):
        run = self.write("run.json", document(rows("a", [1])))
        for text, cause in [
                ('{"floor": []}', 'unknown key "floor"'),
                ('{"floors": [{"match": "*", "min": 4}]}', 'unknown key "min"'),
                ('{"floors": [{"match": "*"}]}', "needs a pattern and a limit"),
                ('{"floors": [{"match": "*", "min_gb_per_s": "4,5"}]}', "such as 48.5"),
                ('{"floors": [{"match": "*", "max_ns": 9, "min_gb_per_s": NaN}]}',
                 "such as 48.5"),
                ('{"floors": [], "floors": []}', "twice"),
                ('{"floors": {}}', "must be an array"),
                ('{"devices": {"gpu": 1.5}}', "whole number"),
                ('{"pins": [{"match": "gpu*"}]}', "needs a pattern and a property"),
                ('{"pins": [{"match": "gpu*", "link": "x16"}]}', "PCIe 5 x16"),
                ('{"floors": [{"match": "*", "link": "sli", "max_ns": 9}]}', "nvlink"),
                ("{}", "expects nothing")]:
            with self.subTest(text):
                self.write("expect.json", text)
                error = self.report("check", run, "--expect=expect.json", status=2).stderr
                self.assertIn("expect.json: ", error)
                self.assertIn(cause, error)
        self.report("check", run, "--expect", "", status=2)


if __name__ == "__main__":
    main()
