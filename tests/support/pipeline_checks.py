"""What must hold of reports on the GEMMs of reference/pipelines.cu and reference/products.py, live or recorded."""

from advice_checks import finding_of
from cause_checks import CauseChecks, duration_of
from pair_checks import PIPELINE_RULES, warnings_of

MIB = 2**20
# A report of reference/products.py needs these options.
WITH_DISTINCT_BYTES = ("--set", "detailed", "--metrics", "needed.distinct_bytes")
FLAWS = {
    "serialised-wgmma": ("product_serialised", "product_fast"),
    "loads-and-mma-take-turns": ("product_in_turns", "product_fast"),
    "too-few-stages": ("product_two_stages", "product_fast"),
    "lone-warpgroup": ("product_draining", "product_fast"),
    "exposed-epilogue": ("shallow_one_block", "shallow_two_blocks"),
}


class CudaPipelineChecks(CauseChecks):
    def test_every_rule_about_pipelines_is_tried(self):
        self.assertEqual(PIPELINE_RULES, {*FLAWS, "wave-quantisation", "staged-operands"})

    def test_each_flaw_gets_its_own_warning_and_its_twin_none(self):
        for rule, (slow, fixed) in FLAWS.items():
            warnings = (warnings_of(self.kernel(slow)), warnings_of(self.kernel(fixed)))
            self.assertEqual(warnings, ([rule], []), (duration_of(self.kernel(slow)), self.kernel(slow)["findings"]))
            self.assertGreater(duration_of(self.kernel(slow)), duration_of(self.kernel(fixed)))

    def test_the_assert_that_serialises_wgmma_is_named_and_its_cost_measured(self):
        self.assert_cause("product_serialised", "product_fast", "serialised-wgmma", "// costly")

    def test_one_tile_too_many_costs_a_wave(self):
        launch = self.kernel("one_tile_over")
        if launch["metrics"]["device__attribute_multiprocessor_count"] != 132:
            self.skipTest("the grid is sized for 132 SMs")
        self.assertEqual(warnings_of(launch), ["wave-quantisation"])

    def test_one_warp_loads_and_four_multiply(self):
        roles = [(role["name"], role["warps"]) for role in self.kernel("product_fast")["roles"]]
        self.assertEqual(roles, [("loads", 1), ("MMA and epilogue", 4), ("common code", None)])

    def test_the_longest_wait_is_the_one_that_the_flaw_causes(self):
        for name, wait in (("product_serialised", "mma"), ("product_two_stages", "data")):
            loads, mma, _ = self.kernel(name)["roles"]
            self.assertEqual((loads["waits"][0]["for"], mma["waits"][0]["for"]), ("free_stage", wait))
            # The only __syncthreads() comes before the warps part.
            self.assertLess(sum(wait["share"] for wait in mma["waits"] if wait["for"] == "block"), 0.02)

    def test_the_tensor_cores_idle_in_the_phase_that_has_the_flaw(self):
        for name, phase in (("product_two_stages", "main_loop"), ("shallow_one_block", "epilogue")):
            launch = self.kernel(name)
            idle = launch["tensor_idle"]
            self.assertEqual(max(idle, key=idle.get), phase)
            self.assertAlmostEqual(sum(idle.values()), 1 - launch["metrics"]["pipe.tensor"])

    def test_bulk_copies_are_bounded_by_their_allocations(self):
        self.assertEqual(self.kernel("product_fast")["metrics"]["launch__tma_readable_bytes"], 130 * MIB)


class TritonPipelineChecks(CauseChecks):
    def test_a_gemm_has_the_same_distinct_bytes_with_loads_and_with_tma(self):
        for case in ("case product loads", "case product tma"):
            self.assertEqual(self.kernel(case)["metrics"]["needed.distinct_bytes"], 96 * MIB, case)

    def test_operands_that_are_transposed_or_converted_are_the_cause(self):
        for slow, fixed in (("case tf32 transposed", "case tf32"), ("case converted", "case bf16")):
            self.assertEqual(
                (warnings_of(self.kernel(slow)), warnings_of(self.kernel(fixed))), (["staged-operands"], [])
            )
            self.assertEqual(finding_of(self.kernel(slow), "staged-operands")["basis"], "measured")

    def test_rows_outside_the_matrix_are_noted(self):
        self.assertIn("Only 62.5%", finding_of(self.kernel("case ragged"), "tile-quantisation")["message"])
        self.assertNotIn("tile-quantisation", [found["rule"] for found in self.kernel("case product tma")["findings"]])
