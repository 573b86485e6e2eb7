"""Topology files that are malformed, endless or built to be slow."""

import os
import re
import unittest

from harness import SuiteTest

SETS = 'cpuset="0x1" complete_cpuset="0x1" nodeset="0x1" complete_nodeset="0x1"'
GROUP = f'<object type="Group" {SETS}>'


def machine(inside, prolog=""):
    return (f'<?xml version="1.0"?>\n{prolog}<topology version="2.0">\n'
            f'<object type="Machine" {SETS}>{inside}</object></topology>\n')


class Xml(SuiteTest):
    def refused(self, file, parser="1"):
        run = self.suite("topology", f"--topology={file}", env={"HWLOC_LIBXML": parser}, status=2)
        self.assertEqual(run.stdout, "")
        self.assertIn(file, run.stderr)
        return run.stderr

    def assert_text_refused(self, text, parsers="01"):
        """hwloc has a parser of its own, and libxml2 as a plug-in."""
        (self.folder / "bad.xml").write_text(text)
        for parser in parsers:
            self.assertIn("--save=FILE.xml", self.refused("bad.xml", parser))

    def test_a_saved_file_that_lacks_an_attribute(self):
        self.suite("topology", "--save=good.xml")
        good = (self.folder / "good.xml").read_text()
        for attribute in ("complete_cpuset", "complete_nodeset", "local_memory"):
            with self.subTest(attribute):
                self.assert_text_refused(re.sub(f' {attribute}="[^"]*"', "", good))

    def test_deep_nesting(self):
        self.assert_text_refused(machine(GROUP * 200_000 + "</object>" * 200_000))

    def test_siblings_that_would_take_minutes(self):
        self.assert_text_refused(machine(f"{GROUP}</object>" * 300_000), parsers="0")

    def test_entities_that_expand_without_bound(self):
        entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
        self.assert_text_refused(machine('<info name="a" value="&e12;"/>',
                                         f'<!DOCTYPE topology [<!ENTITY e0 "x">{entities}]>\n'))

    def test_a_huge_or_endless_file_is_not_read(self):
        with open(self.folder / "huge.xml", "wb") as file:
            file.truncate(1 << 36)
        self.assertIn("larger than 32 MiB", self.refused("huge.xml"))
        os.mkfifo(self.folder / "pipe.xml")
        for file in ("pipe.xml", "/dev/zero"):
            self.assertIn("cannot read the topology file", self.refused(file))


if __name__ == "__main__":
    unittest.main()
