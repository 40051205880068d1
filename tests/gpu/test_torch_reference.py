"""One `--set full` run over the library kernels of tests/reference/torch_workloads.py."""

import re
import unittest

import harness
from gpu_case import FFMA, FULL, PYTHON_TIMEOUT, GpuTest, alone, needs, run_plain, script, warnings_of

BF16_OPERATIONS = "sm__ops_path_tensor_src_bf16_dst_fp32.sum"


@alone
@needs("torch")
class TorchReference(GpuTest):
    @classmethod
    def setUpClass(cls):
        command = script("reference/torch_workloads.py")
        cls.plain = run_plain(command, timeout=PYTHON_TIMEOUT)
        arguments = [*FULL, "--nvtx-include", "block"]
        cls.profiled = harness.warpgauge_json(*arguments, "--", *command, timeout=PYTHON_TIMEOUT)
        if not cls.profiled.launches:
            raise AssertionError("the report has no launches")
        if cls.profiled.report["device"]["chip"] != "GH100":
            raise unittest.SkipTest("the expected kernels are those that the libraries choose for GH100")

    def launch(self, pattern):
        found = [launch for launch in self.profiled.launches if re.search(pattern, launch["demangled"])]
        self.assertEqual(len(found), 1, f"/{pattern}/ in {[launch['name'][:30] for launch in self.profiled.launches]}")
        return found[0]

    def test_all_measured_and_output_unchanged(self):
        self.assert_exit(self.profiled, harness.DONE)
        self.assert_same_output(self.profiled, self.plain)

    def test_gemm_count(self):
        self.assertEqual(self.launch("nvjet")["metrics"][BF16_OPERATIONS], 2 * 4096**3)

    def test_gemm_is_healthy(self):
        gemm = self.launch("nvjet")
        self.assertEqual((gemm["verdict"], warnings_of(gemm)), ("compute-bound", []))

    def test_only_pytorchs_own_kernel_shows_hot_sass(self):
        self.assertRegex(self.launch("elementwise.*add")["hot_instructions"][0]["text"], "[A-Z]{3}")
        for closed in ("nvjet", "cudnn.*sdpa"):
            self.assertFalse(self.launch(closed).get("hot_instructions"))

    def test_in_place_addition(self):
        self.assertEqual(self.launch("elementwise.*add")["metrics"][FFMA], 4096**2)

    def test_attention(self):
        attention = self.launch("cudnn.*sdpa")
        self.assertEqual(attention["metrics"][BF16_OPERATIONS], 4 * (4 * 16) * 2048**2 * 128)
        self.assertEqual(attention["verdict"], "compute-bound")
        self.assertNotIn("low-occupancy", warnings_of(attention))
