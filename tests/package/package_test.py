"""The tarball, the .deb and `cmake --install`, used from another folder."""

import os
import re
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from harness import BIN, SANITIZED, skip_all, strict_json

SOURCE = Path(__file__).resolve().parents[2]
BUILD = BIN.parent
RELEASED = SOURCE / "tests/package/released_program"
MODULES = sorted([file.stem.removeprefix("libxbench_") for file in BUILD.glob("lib/xbench/*.so")] +
                 ["nvshmem" for _ in BUILD.glob("lib/xbench/xbench_shmem_pe")])
OPTIONAL_LIBRARIES = "ibverbs|amdhip|hsa|cuda|mpi"
scratch = tempfile.TemporaryDirectory(prefix="xbench-package-")
WORK = Path(scratch.name).resolve()
unittest.addModuleCleanup(scratch.cleanup)


def run(*command, **options):
    result = subprocess.run(command, cwd=WORK, capture_output=True, text=True, **options)
    if result.returncode != 0:
        raise AssertionError(f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}")
    return result.stdout


def package(generator, pattern):
    run(os.environ["CPACK"], "--config", BUILD / "CPackConfig.cmake", "-G", generator, "-B", WORK)
    [file] = WORK.glob(pattern)
    return file


class Installed:
    """What holds for each way of installing into `prefix`."""

    prefix = None

    def without_the_build_tree(self, *command):
        """Hides the tree under an empty mount, where this user may."""
        hide = ("unshare", "--mount", *(["--map-root-user"] if os.geteuid() else []),
                "sh", "-ec", 'mount -t tmpfs none "$0"; exec "$@"', BUILD)
        allowed = subprocess.run([*hide, "true"], capture_output=True).returncode == 0
        return run(*(hide if allowed else ()), *command)

    def test_it_finds_and_loads_its_own_modules(self):
        suite = self.prefix / "bin/xbench_suite"
        self.assertEqual(self.without_the_build_tree(suite, "--version").splitlines()[1],
                         f"modules in {self.prefix}/lib/xbench: {' '.join(MODULES) or 'none'}")
        topology = self.without_the_build_tree(suite, "topology")
        self.assertNotIn("does not load", topology)
        self.assertEqual(topology.count("module not built"), run(BIN / "xbench_suite", "topology").count("not built"))
        self.assertCountEqual(os.listdir(self.prefix / "lib/xbench") if MODULES else [],
                              [file.name for file in BUILD.glob("lib/xbench/*")])

    def test_both_programs_name_the_build_that_results_record(self):
        self.without_the_build_tree(self.prefix / "bin/xbench_suite", "--benchmark_filter=CPU/read", "--size=64K",
                                    "--benchmark_dry_run", "--benchmark_out=run.json")
        context = strict_json((WORK / "run.json").read_text())["context"]
        build = f"{context['xbench_version']} ({context['xbench_commit']})"
        for program, name in (("xbench_suite", "xbench"), ("xbench_report", "xbench_report")):
            said = self.without_the_build_tree(self.prefix / "bin" / program, "--version")
            self.assertEqual(said.splitlines()[0], f"{name} {build}")

    def test_it_measures_and_reports(self):
        self.without_the_build_tree(self.prefix / "bin/xbench_suite", "--benchmark_filter=CPU/", "--size=64K",
                                    "--benchmark_dry_run", "--benchmark_out=run.json")
        rows = strict_json((WORK / "run.json").read_text())["benchmarks"]
        table = self.without_the_build_tree(self.prefix / "bin/xbench_report", "export", "run.json", "--format=csv")
        self.assertIn(rows[0]["name"].removesuffix("/manual_time"), table)


class CmakeInstall(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        run(os.environ["CMAKE"], "--install", BUILD, "--prefix", WORK / "first")
        cls.prefix = (WORK / "first").rename(WORK / "moved elsewhere")

    def test_no_text_names_the_tree_that_built_it(self):
        texts = [file for part in ("lib/cmake", "include") for file in (self.prefix / part).rglob("*.*")]
        self.assertGreater(len(texts), 20)
        self.assertEqual([file for file in texts if f"{SOURCE}/" in file.read_text()], [])

    def test_a_program_for_the_first_release_builds_and_runs(self):
        run(os.environ["CMAKE"], "-S", RELEASED, "-B", "released", "-G", "Ninja",
            f"-DCMAKE_PREFIX_PATH={self.prefix}", "-DCMAKE_CXX_FLAGS=-Wall -Werror")
        run(os.environ["CMAKE"], "--build", "released")
        self.assertEqual(self.without_the_build_tree(WORK / "released/released_program"), "all of it works\n")

    def test_every_released_header_is_there_and_each_header_compiles_alone(self):
        include = self.prefix / "include/xbench"
        installed = {str(file.relative_to(include)) for file in include.rglob("*.h")}
        released = (RELEASED / "headers.txt").read_text().splitlines()[1:]
        self.assertEqual(len(released), 81)
        self.assertLessEqual(set(released), installed)
        self.assertNotIn("executors/run/calibration.h", installed)
        for header in sorted(installed):
            with self.subTest(header):
                run(os.environ["CXX"], "-std=c++20", "-fsyntax-only", f"-I{include}", "-xc++", "-",
                    input=f'#include "{header}"\n')

    def test_the_example_files_run(self):
        files = list(self.prefix.glob("share/doc/xbench/examples/transfers/*.cfg"))
        self.assertTrue(files)
        for file in files:
            self.assertIn("Test 3:", run(BIN / "xbench_suite_double", file, "64K", "--benchmark_dry_run"))

    def man(self, name):
        page = subprocess.run(["man", "--warnings", "-M", self.prefix / "share/man", name], capture_output=True,
                              text=True, env={**os.environ, "MANWIDTH": "500", "LC_ALL": "C"})
        self.assertEqual((page.returncode, page.stderr), (0, ""))
        return " ".join(page.stdout.split())

    @unittest.skipUnless(shutil.which("groff"), "needs man and groff")
    def test_the_man_pages_hold_every_line_of_the_help(self):
        for name, command in (("xbench_suite", ("xbench_suite", "help", "all")),
                              ("xbench_suite", ("xbench_suite", "presets")),
                              ("xbench_transfers", ("xbench_suite", "help")),
                              ("xbench_report", ("xbench_report", "compare", "--help")),
                              ("xbench_report", ("xbench_report", "export", "--help"))):
            page = self.man(name)
            lines = [" ".join(line.split()).rstrip(":") for line in run(BIN / command[0], *command[1:]).splitlines()]
            self.assertEqual([line for line in lines if line not in page], [])

    def completions(self, program, *words):
        script = ('source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); '
                  '_xbench_complete "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[@]}"')
        return run("bash", "-c", script, self.prefix / "share/bash-completion/completions" / program,
                   self.prefix / "bin" / program, *words).split()

    def test_completion_offers_commands_flags_and_choices(self):
        self.assertLessEqual({"topology", "dryrun", "presets", "help", "p2p", "one2all_latency", "healthcheck"},
                             set(self.completions("xbench_suite", "")))
        self.assertEqual(self.completions("xbench_suite", "--benchmark_fi"), ["--benchmark_filter"])
        self.assertEqual(self.completions("xbench_suite", "--validate", "=", "e"), ["each", "end"])
        self.assertEqual(self.completions("xbench_suite", "--benchmark_out", ""), [])
        self.assertEqual(self.completions("xbench_report", "c"), ["check", "compare"])
        self.assertEqual(self.completions("xbench_report", "compare", "--th"), ["--threshold"])
        self.assertIn("prometheus", self.completions("xbench_report", "export", "--format", "="))


class Tarball(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        tarball = package("TGZ", "*.tar.gz")
        run("tar", "xf", tarball)
        cls.prefix = WORK / tarball.name.removesuffix(".tar.gz")

    def test_the_example_program_builds_against_it_and_measures(self):
        run(os.environ["CMAKE"], "-S", self.prefix / "share/doc/xbench/examples/library", "-B", "user/deep",
            "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={self.prefix}")
        run(os.environ["CMAKE"], "--build", "user/deep")
        out = self.without_the_build_tree(WORK / "user/deep/measure_copies")
        self.assertRegex(out, r"cpu\d+ -> cpu\d+ by cpu\d+: \d+\.\d\d GB/s")
        for folder, name in re.findall(r"built \((.*)/libxbench_(\w+)\.so is missing", out):
            self.assertEqual(folder, f"{self.prefix}/lib/xbench")
            self.assertNotIn(name, MODULES)


@unittest.skipUnless(shutil.which("dpkg-shlibdeps"), "needs dpkg-dev")
class Deb(Installed, unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.file = package("DEB", "*.deb")
        run("dpkg-deb", "--extract", cls.file, "root")
        cls.prefix = WORK / "root/usr"

    def test_it_requires_the_programs_libraries_and_suggests_the_modules(self):
        required, suggested = (run("dpkg-deb", "--field", self.file, name) for name in ("Depends", "Suggests"))
        for library in ("libc6", "libstdc++6", "libhwloc", "libnuma", "libfmt"):
            self.assertIn(library, required)
        self.assertNotRegex(required, OPTIONAL_LIBRARIES)
        self.assertEqual("libibverbs" in suggested, "verbs" in MODULES)

    def test_apt_can_satisfy_it(self):
        self.assertRegex(run("apt-get", "install", "--simulate", "--reinstall", self.file), r"Inst xbench ")


if __name__ == "__main__":
    if SANITIZED:
        skip_all("a sanitized build is not for installing")
    unittest.main()
