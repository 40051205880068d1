"""The installed wheel, and the C library."""

import os
import re
import shutil
import sys
import unittest

import harness
import our_wheel
from gpu_case import PYTHON_TIMEOUT, GpuTest, alone, installed_wheel, needs, program, starts_early, unwrapped

HERE = harness.ROOT / "tests" / "gpu" / "python"
PYTEST = (sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--tb=short")


@needs("torch", "triton", "cupy", "pytest")
@unittest.skipUnless(our_wheel.built_wheel(), "no wheel; run scripts/wheel")
class Wheel(GpuTest):
    def setUp(self):
        self.folder = self.temporary_folder()
        self.env = installed_wheel()

    def run_here(self, *command, code=0):
        ran = harness.run(*command, env=self.env, cwd=self.folder, timeout=PYTHON_TIMEOUT)
        self.assertEqual(ran.code, code, ran.stdout[-600:])
        return ran.stdout

    def test_the_command(self):
        report = self.run_here("warpgauge", "-k", "rotate", "-c", "1", "--", *program("pipeline"))
        self.assertIn("uncoalesced accesses (pipeline.cu:", unwrapped(report))

    @alone  # each block would go to the back of the queue
    def test_blocks(self):
        shutil.copy(HERE / "test_blocks.py", self.folder)
        self.assertRegex(self.run_here(*PYTEST), r"\d\d passed")

    @starts_early
    def test_the_plug_in_gates_and_accepts(self):
        shutil.copy(HERE / "gated.py", self.folder / "test_gated.py")
        failed = self.run_here(*PYTEST, code=1)
        self.assertIn("1 failed, 2 passed", failed)
        self.assertIn("uncoalesced-global-access", failed)
        (self.folder / "warpgauge.yaml").write_text("schema: 1\nbaseline: baseline.yaml\n")
        self.run_here(*PYTEST, "--warpgauge-update-baseline")
        self.assertIn("uncoalesced-global-access", (self.folder / "baseline.yaml").read_text())

    def test_attaching_leaves_a_forked_worker_its_cuda(self):
        self.env["CUDA_VISIBLE_DEVICES"] = os.environ.get("CUDA_VISIBLE_DEVICES", "0")
        self.assertEqual(self.run_here(sys.executable, HERE / "forking.py"), "count 1 measured\n")

    @alone
    def test_the_plug_in_gates_fixtures_and_keeps_sizes_apart(self):
        shutil.copy(HERE / "sized.py", self.folder / "test_sized.py")
        config = self.folder / "warpgauge.yaml"
        config.write_text("schema: 1\nfail_on: never\nbudgets: [{kernel: add_one, metric: duration, max: 1 us}]\n")
        self.assertIn("2 failed", self.run_here(*PYTEST, "--warpgauge", "-k", "launch_in", code=1))
        config.write_text("schema: 1\nbaseline: baseline.yaml\n")
        self.run_here(*PYTEST, "--warpgauge-update-baseline")
        self.assertIn("5 passed", self.run_here(*PYTEST))

    @alone
    def test_the_manual_makes_its_product_faster(self):
        shown = self.run_here(sys.executable, harness.ROOT / "kernels" / "product.py")
        self.assertIn("[refetched-from-l2]", shown)
        self.assertGreater(float(re.search(r"([\d.]+)x faster", shown.rpartition("won")[2])[1]), 3)


class Library(GpuTest):
    def test_blocks_in_a_cpp_program(self):
        ran = harness.run(
            harness.BUILD / "tests" / "stand_in" / "blocks",
            "--metrics",
            "duration,smsp__sass_inst_executed",
            env={"LD_LIBRARY_PATH": f"{harness.BUILD}/lib:{os.environ.get('LD_LIBRARY_PATH', '')}"},
        )
        self.assert_exit(ran, 0)
        self.assertEqual(ran.stdout.count('"status":"measured"'), 3)
        self.assertIn("result 15", ran.stdout)
