"""Kernels inside PyTorch, Triton, JAX and CuPy programs, which are in programs/."""

import harness
from gpu_case import (
    EVERY_FFMA,
    FFMA,
    FULL,
    ONLY_FFMA,
    PYTHON_TIMEOUT,
    GpuTest,
    many_launches,
    needs,
    run_plain,
    script,
    starts_early,
)

ELEMENTS = 1 << 20
# Compilers are free to fuse a multiply and an add, or not.
FLOPS = {FFMA: 2, FFMA.replace("ffma", "fmul"): 1, FFMA.replace("ffma", "fadd"): 1}
EVERY_FLOP = ("--metrics", ",".join(FLOPS), "--all-launches")


def flops_of(launch):
    return sum(weight * launch["metrics"][counter] for counter, weight in FLOPS.items())


@many_launches
@needs("torch")
class TorchEager(GpuTest):
    @classmethod
    def setUpClass(cls):
        command = script("gpu/programs/torch_eager.py")
        options = {"env": {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"}, "timeout": PYTHON_TIMEOUT}
        metrics = [FFMA, *(f"roofline.{precision}.operations" for precision in ("bf16", "fp8", "tf32"))]
        arguments = ["--metrics", ",".join(metrics), "--all-launches", "--nvtx-include", "measured"]
        cls.plain = run_plain(command, **options)
        cls.profiled = harness.warpgauge_json(*arguments, "--", *command, **options)
        if not cls.profiled.launches:
            raise AssertionError("the report has no launches")

    def total(self, nvtx_range, metric):
        launches = [launch for launch in self.profiled.launches if nvtx_range in launch["nvtx_ranges"]]
        self.assertEqual({launch["status"] for launch in launches}, {"measured"}, f"in the range {nvtx_range}")
        return sum(launch["metrics"][metric] for launch in launches)

    def check_gemm(self, precision):
        operations = self.total(precision, f"roofline.{precision}.operations")
        self.assert_close(operations, 2 * 2048 * 4096 * 1024, 0.01, "the count of tensor operations")

    def test_all_measured_and_output_unchanged(self):
        self.assertEqual({launch["status"] for launch in self.profiled.launches}, {"measured"})
        (problem,) = self.profiled.report["problems"]  # counting FFMAs would patch cuBLAS's kernels
        self.assertRegex(problem, f"{FFMA}.*closed libraries")
        self.assert_same_output(self.profiled, self.plain)
        self.assertIn("expandable: True", self.profiled.stdout)

    def test_in_place_update_in_expandable_segments(self):
        self.assertEqual(self.total("in_place", FFMA), 16 * ELEMENTS)

    def test_bf16_gemm(self):
        self.check_gemm("bf16")

    def test_fp8_gemm(self):
        self.check_gemm("fp8")

    def test_tf32_gemm(self):
        self.check_gemm("tf32")

    def test_range_reaches_the_autograd_thread(self):
        backward = [launch for launch in self.profiled.launches if "backward" in launch["nvtx_ranges"]]
        self.assertIn("another thread", " ".join(note for launch in backward for note in launch["notes"]))


@starts_early
class Frameworks(GpuTest):
    def profile_script(self, name, *arguments, **env):
        # The unprofiled run fills these caches for the profiled one.
        folder = self.temporary_folder()
        caches = {f"{owner}_CACHE_DIR": str(folder / owner) for owner in ("TRITON", "TORCHINDUCTOR", "CUPY")}
        return self.profile(script(f"gpu/programs/{name}.py"), *arguments, env=caches | env, timeout=PYTHON_TIMEOUT)

    @needs("torch", "triton")
    def test_torch_compile_with_cuda_graphs(self):
        arguments = [*EVERY_FLOP, "-k", "^triton_", "--profile-from-start", "off"]
        launches = self.profile_script("torch_compiled", *arguments, TORCHINDUCTOR_COMPILE_THREADS="1").launches
        self.assertEqual([(launch["graph_node"], flops_of(launch)) for launch in launches], [(True, 2 * ELEMENTS)] * 2)

    @needs("torch")
    def test_torch_profiler_in_the_program(self):
        launches = self.profile_script("torch_profiled", *ONLY_FFMA, "-k", "elementwise").launches
        self.assertEqual([launch["metrics"][FFMA] for launch in launches], [ELEMENTS])

    @needs("torch", "triton")
    def test_last_launch_of_an_autotuned_triton_kernel(self):
        launches = self.profile_script("triton_autotuned", *FULL, "--last", "-k", "^step$").launches
        self.assertEqual([launch["metrics"][FFMA] for launch in launches], [2002 * ELEMENTS])
        lines = [(line["file"].rpartition("/")[2], line["text"].strip()) for line in launches[0]["hot_lines"]]
        self.assertIn(("triton_autotuned.py", "value = tl.fma(value, scale, scale)"), lines)

    @needs("jax", "jax_plugins")
    def test_jax(self):
        # Otherwise it takes three quarters of the GPU from the other tests.
        launches = self.profile_script("jax_fusion", *EVERY_FLOP, XLA_PYTHON_CLIENT_PREALLOCATE="false").launches
        self.assertEqual(sum(flops_of(launch) for launch in launches), 2 * 2 * ELEMENTS)

    @needs("cupy")
    def test_cupy_nvrtc_kernel(self):
        self.assert_rounds(self.profile_script("cupy_raw_kernel", *EVERY_FFMA, "-k", "^step$"), [10, 11, 12])
