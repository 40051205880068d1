"""Lifting launches, and trying edits on them. `lift` itself checks that the runner reproduces each result."""

import os
import re
import shutil
import unittest

import harness
from gpu_case import PYTHON_TIMEOUT, GpuTest, alone, needs, program, script
from harness import DONE, NOT_MEASURED, VIOLATION

LIFTABLE = program("liftable")
SOURCE = harness.ROOT / "tests" / "gpu" / "programs" / "liftable.cu"
EXACT = ("--metrics", "smsp__inst_executed.sum")
needs_nvcc = unittest.skipUnless(shutil.which("nvcc"), "no nvcc")


class CapsuleTest(GpuTest):
    def lift(self, command, *options, code=DONE):
        self.capsule = self.temporary_folder() / "k.wgkernel"
        ran = harness.warpgauge("lift", "-o", self.capsule, *options, "--", *command, timeout=PYTHON_TIMEOUT)
        self.assert_exit(ran, code)
        self.assertEqual(self.capsule.exists(), code == DONE)
        return ran

    def tried(self, source, *options, code):
        ran = harness.warpgauge_json("try", self.capsule, source, *options)
        self.assert_exit(ran, code)
        return ran.report["variants"]


class Lifting(CapsuleTest):
    def test_each_kind_of_memory_and_launch(self):
        for kernel in ("through_globals", "through_rows", "in_clusters", "by_descriptor", "on_managed", "on_pinned"):
            with self.subTest(kernel):
                ran = self.lift(LIFTABLE, "-k", kernel)
                self.assertEqual(ran.stdout, "195 6 6\n")
                self.assertNotIn("from run to run", ran.stderr)

    def test_atomics_may_differ(self):
        self.assertIn("from run to run", self.lift(LIFTABLE, "-k", "racing_sum").stderr)

    def test_a_capsule_is_reported_as_its_launch_is(self):
        command, choice = program("workloads", "zoo"), ("-k", "transpose", "-c", "1")
        self.lift(command, *choice)
        (inside,) = harness.warpgauge_json(*choice, "--", *command).launches
        ran = harness.warpgauge_json("--set", "full", "--", self.capsule)
        self.assert_exit(ran, DONE)
        (lifted,) = ran.launches
        for name in ("instructions.warp", "global_load.sectors", "launch__readable_bytes"):
            self.assertEqual(lifted["metrics"][name], inside["metrics"][name])
        self.assertEqual(lifted["findings"][0]["location"]["line"], inside["findings"][0]["location"]["line"])
        self.assert_exit(harness.warpgauge("check", self.capsule), VIOLATION)

    @needs("torch", "triton")
    def test_triton_kernels_of_one_name(self):
        ran = self.lift(script("gpu/programs/triton_same_name.py"), "-k", "rescale", "--last")
        self.assertNotIn("from run to run", ran.stderr)
        (launch,) = harness.warpgauge_json(*EXACT, "--", self.capsule).launches
        self.assertIn("DOWN=1, ACROSS=4096", launch["settings"])

    @needs("cupy")
    def test_cupy(self):
        self.lift(script("gpu/programs/cupy_raw_kernel.py"), "--exclude", "^cupy_")

    @needs("torch")
    def test_pytorch(self):
        self.lift(script("gpu/programs/torch_eager.py"), "-k", "elementwise")


@needs_nvcc
class Trying(CapsuleTest):
    def test_an_edited_table_of_constants_is_seen_though_the_output_was_right_before(self):
        self.lift(LIFTABLE, "-k", "scale", "-s", "1")
        source = self.temporary_folder() / "edited.cu"
        source.write_text(SOURCE.read_text().replace("= {2, 3}", "= {2, ODD}").replace("i < n)", "i < n - SKIP)"))
        same, short, edited, _ = self.tried(source, "-D", "ODD=3,4", "-D", "SKIP=0,1", code=VIOLATION)
        self.assertEqual([variant["result"] for variant in (same, short, edited)], ["identical", "differs", "differs"])
        self.assertIn("argument 0, index 65535", short["detail"])
        self.assertIn("argument 0, index 1: 4 where the program got 3", edited["detail"])

    @alone
    def test_a_fault_or_a_hang_fails_that_variant_alone(self):
        self.lift((harness.BUILD / "tests" / "stand_in" / "scenarios", "to-lift"), "-k", "set_cell")
        source = harness.ROOT / "tests" / "stand_in" / "programs" / "edited.cu"
        variants = self.tried(source, "-D", "EDIT=3,4,0", "--timeout", "0.5", code=NOT_MEASURED)
        self.assertEqual([variant["result"] for variant in variants], ["failed", "failed", "identical"])
        self.assertIn("It faults", variants[0]["detail"])
        self.assertGreater(variants[2]["duration_ns"], 0)

    @alone
    def test_the_manual(self):
        folder = self.temporary_folder()
        shutil.copytree(harness.ROOT / "kernels" / "examples", folder, dirs_exist_ok=True)
        page = (harness.ROOT / "docs" / "capsules.md").read_text().partition("## Lifting")[0]
        lines = re.findall(r"^(?:    |\$ )((?:nvcc|warpgauge) .*)", page, re.MULTILINE)
        path = {"PATH": f"{harness.WARPGAUGE.parent}:{os.environ['PATH']}"}
        runs = [harness.run("sh", "-c", line, cwd=folder, env=path) for line in lines]
        self.assertEqual([ran.code for ran in runs], [0, DONE, DONE, DONE, VIOLATION, DONE])
        self.assertRegex(runs[3].stdout, r"identical .* [\d.]+x faster")
        self.assertIn("argument 1, index 2047", runs[4].stdout)
        self.assertRegex(runs[5].stdout, r"close .* [\d.]+x faster")
