"""Recordings of GEMMs that are pipelines of TMA, mbarriers and wgmma."""

import harness
from advice_checks import finding_of
from cli_case import RECORDINGS, CliTest, edited_copy
from pipeline_checks import WITH_DISTINCT_BYTES, CudaPipelineChecks, TritonPipelineChecks


class Cuda(CliTest, CudaPipelineChecks):
    @classmethod
    def setUpClass(cls):
        cls.launches = harness.warpgauge_json("report", RECORDINGS / "pipelines.wgcap").launches

    def test_calls_are_blamed_for_serialised_wgmma_only_where_there_are_any(self):
        self.assertIn(
            "Remove function calls", finding_of(self.kernel("product_serialised"), "serialised-wgmma")["advice"]
        )
        (launch,) = harness.warpgauge_json("report", RECORDINGS / "fitting-triton.wgcap", "-k", "linear_tf32").launches
        advice = finding_of(launch, "serialised-wgmma")["advice"]
        self.assertIn("has no call", advice)
        self.assertNotIn("assert", advice)


class Triton(CliTest, TritonPipelineChecks):
    @classmethod
    def setUpClass(cls):
        recording = RECORDINGS / "pipelines-python.wgcap"
        cls.launches = harness.warpgauge_json("report", recording, *WITH_DISTINCT_BYTES).launches

    def test_a_matrix_of_floats_is_not_taken_for_structures(self):
        patterns = {
            access["pattern"] for access in self.kernel("case tf32 transposed")["accesses"] if access["argument"] == 1
        }
        self.assertEqual(patterns, {"strided"})

    def arrays_after(self, edit):
        def edit_launch(kind, record):
            if kind == "launch":
                edit(record)

        copy = edited_copy(RECORDINGS / "pipelines-python.wgcap", self.temporary_folder() / "copy.wgcap", edit_launch)
        return harness.warpgauge_json("report", copy, "-k", "staged", "-c", "1").launches[0]["arrays"]

    def test_a_parameter_that_triton_compiled_away_names_no_array(self):
        arrays = self.arrays_after(lambda launch: launch.update(settings="A=None, " + launch["settings"]))
        self.assertEqual([array["name"] for array in arrays[:2]], ["B", "C"])

    def test_a_tensor_is_shown_with_its_parameter(self):
        arrays = self.arrays_after(lambda launch: launch.update(tensors={"B": "float32 [4096, 4096]"}))
        self.assertEqual([array["tensor"] for array in arrays], [None, "float32 [4096, 4096]", None])
