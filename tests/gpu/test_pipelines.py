"""A warp-specialised GEMM: its roles, what they wait for, and wgmma that the compiler has serialised."""

import unittest

import harness
from advice_checks import finding_of
from gpu_case import GpuTest, alone, program


@alone
class Pipelines(GpuTest):
    @classmethod
    def setUpClass(cls):
        profiled = harness.warpgauge_json("--set", "full", "-k", "^product", "--", *program("serial_wgmma"))
        if profiled.report["device"]["chip"] != "GH100":
            raise unittest.SkipTest("the kernels need wgmma")
        cls.slow, cls.fast = profiled.launches

    def test_the_call_that_serialises_wgmma_is_named(self):
        self.assertIn("// costly", finding_of(self.slow, "serialised-wgmma")["location"]["text"])
        self.assertNotIn("serialised-wgmma", [finding["rule"] for finding in self.fast["findings"]])

    def test_one_warp_loads_and_four_multiply(self):
        roles = [(role["name"], role["warps"]) for role in self.fast["roles"]]
        self.assertEqual(roles, [("loads", 1), ("MMA and epilogue", 4), ("common code", None)])

    def test_with_serialised_wgmma_both_roles_wait_for_the_tensor_cores(self):
        loads, mma, _ = self.slow["roles"]
        self.assertEqual((loads["waits"][0]["for"], mma["waits"][0]["for"]), ("free_stage", "mma"))
        self.assertGreater(mma["phases"]["main_loop"], 0.8)
        # The only __syncthreads() comes before the warps part.
        self.assertLess(sum(wait["share"] for wait in mma["waits"] if wait["for"] == "block"), 0.02)
