"""Recordings of GEMMs that are pipelines of TMA, mbarriers and wgmma."""

import harness
from cli_case import RECORDINGS, CliTest
from pipeline_checks import WITH_DISTINCT_BYTES, CudaPipelineChecks, TritonPipelineChecks


class Cuda(CliTest, CudaPipelineChecks):
    @classmethod
    def setUpClass(cls):
        cls.launches = harness.warpgauge_json("report", RECORDINGS / "pipelines.wgcap").launches


class Triton(CliTest, TritonPipelineChecks):
    @classmethod
    def setUpClass(cls):
        recording = RECORDINGS / "pipelines-python.wgcap"
        cls.launches = harness.warpgauge_json("report", recording, *WITH_DISTINCT_BYTES).launches
