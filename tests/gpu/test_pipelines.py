"""GEMMs that are pipelines of TMA, mbarriers and wgmma: their roles, their waits and their flaws."""

from gpu_case import GpuTest, alone, launches_on_gh100, needs, program, script
from pipeline_checks import WITH_DISTINCT_BYTES, CudaPipelineChecks, TritonPipelineChecks


@alone
class Cuda(CudaPipelineChecks, GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = launches_on_gh100("--set", "full", "--exclude", "scramble", "--", *program("pipelines"))


@alone
@needs("torch", "triton")
class Triton(TritonPipelineChecks, GpuTest):
    @classmethod
    def setUpClass(cls):
        options = (*WITH_DISTINCT_BYTES, "--all-launches", "--nvtx", "-k", "^(product|staged)", "--")
        cls.launches = launches_on_gh100(*options, *script("reference/products.py"))

    def test_arrays_have_their_tensors_types_and_shapes(self):
        tensors = [array["tensor"] for array in self.kernel("case converted")["arrays"]]
        square = "[4096, 4096]"
        self.assertEqual(tensors, [f"bfloat16 {square}", f"float32 {square}, strides (1, 4096)", f"bfloat16 {square}"])
