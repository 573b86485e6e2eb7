"""--piece-bytes and @scatter, as a user meets them, on the GPU double."""

import unittest

from harness import SuiteTest

TO_GPU = "--benchmark_filter=scatter/src:cpu[0-9]+/dst:gpu0"
QUICK = ("--size=64K", "--benchmark_min_time=1x")


class Scatters(SuiteTest):
    def test_the_flag_adds_both_engines_for_every_pair_of_a_copy(self):
        plain, more = (self.names(*flags, double="gpus=2") for flags in ((), ("--piece-bytes=4K",)))
        self.assertEqual([name for name in plain if "scatter" in name], [])
        copies = {name.split("/bytes:")[0].replace("/copy/", "/scatter/") for name in plain
                  if name.startswith(("DMA/copy", "GFX/copy"))}
        self.assertEqual(set(more) - set(plain), {f"{name}/piece:4096/bytes:268435456/manual_time" for name in copies})

    def test_small_pieces_make_fewer_calls_than_the_usual_size_would(self):
        sizes = {name[:3]: name.split("bytes:")[1] for name in self.names("--piece-bytes=256", TO_GPU, double="")}
        self.assertEqual(sizes, {"DMA": "16777216/manual_time", "GFX": "268435456/manual_time"})

    def test_a_label_reproduces_its_benchmark(self):
        rows = self.results("--piece-bytes=4100", "--scatter-calls=both", TO_GPU, *QUICK, double="")["benchmarks"]
        self.assertEqual({row["axes"]["transfers"][0]["engine"] for row in rows},
                         {"gfx_scatter", "batch_scatter", "dma_scatter"})
        for row in rows:
            [again] = self.results("cmdline", row["label"], *QUICK, double="")["benchmarks"]
            self.assertEqual(again["axes"]["transfers"], row["axes"]["transfers"])
            self.assertEqual(again["axes"]["transfers"][0]["piece_bytes"], 4100)
            self.assertFalse(row["axes"]["fills_path"])

    def test_a_line_without_a_piece_size_takes_each_of_the_flags(self):
        line = ("cmdline", "64K", "1 1 (G0->D0@Scatter->G1)")
        self.assertEqual([name.split("/")[5] for name in self.names(*line, "--piece-bytes=1K,4kb", double="")],
                         ["piece:1024", "piece:4096"])
        self.assertIn("write @scatter=4K", self.suite(*line, double="", status=2).stderr)
        run = self.suite("cmdline", "64K", "1 1 (G0->D0@scatter=4K->G1)", "--piece-bytes=1K", "--iterations=1", double="")
        self.assertIn("--piece-bytes has no effect", run.stderr)

    def test_the_table_has_a_row_for_each_piece_size_with_its_winner(self):
        text = self.suite("--piece-bytes=256..4K:4", TO_GPU, *QUICK, double="").stdout
        table = text[text.index("Scattered pieces, cpu"):].splitlines()
        self.assertEqual(table[1].split(), ["Piece", "DMA", "GFX", "Fastest"])
        for line, piece in zip(table[2:5], ("256", "1K", "4K"), strict=True):
            self.assertRegex(line, rf"^  {piece} +(\S+ \( ?\d+%\) +){{2}}(GFX|DMA)(, [\d.]+ times| and) (GFX|DMA)$")
        self.assertNotIn("from \\ to", text)

    def test_bad_pieces_are_refused_with_the_limits(self):
        for arguments, text in ((["--piece-bytes=128"], "from 256 to 16M"), (["--piece-bytes=32M"], "from 256 to 16M"),
                                (["--piece-bytes=258"], "multiple of 4"),
                                (["--benchmark_filter=GFX/scatter"], "--piece-bytes"),
                                (["--piece-bytes=64K", "--size=64K", TO_GPU], "a size from 131072"),
                                (["cmdline", "2G", "1 1 (G0->G0@scatter=256->G0)"], "2 to 4194304 pieces"),
                                (["cmdline", "1 1 (G0->G0@scatter=big->G0)"], "big"),
                                (["cmdline", "1 1 (G0->G0@scatter=4K->G0G1)"], "one source and one destination")):
            with self.subTest(arguments):
                self.assertIn(text, self.suite(*arguments, double="", status=2).stderr)

    def test_without_the_batched_call_nothing_else_is_taken_for_it(self):
        run = self.suite("--piece-bytes=4K", TO_GPU, "--benchmark_list_tests", double="vendor=amd")
        self.assertNotIn("DMA/", run.stdout)
        self.assertIn("--scatter-calls=each", run.stderr)

    def test_wrong_data_fails_both_engines(self):
        document = self.results("--piece-bytes=64K", "--size=256K", TO_GPU, double="fault=flip_bit", status=1)
        self.assertEqual(document["benchmarks"], [])
        self.assertEqual({each["name"][:3] for each in document["failures"] if each["wrong_data"]}, {"DMA", "GFX"})


if __name__ == "__main__":
    unittest.main()
