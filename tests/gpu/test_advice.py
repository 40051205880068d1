"""The answers on kernels that keep a unit busy with needless work."""

import harness
from advice_checks import CudaAdviceChecks, PythonAdviceChecks
from cause_checks import CudaCauseChecks, TritonCauseChecks
from gpu_case import GpuTest, alone, launches_on_gh100, needs, program, script


@alone
class Cuda(CudaAdviceChecks, GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = launches_on_gh100("--", *program("advice"))


@alone
@needs("torch", "triton")
class Python(PythonAdviceChecks, GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = launches_on_gh100("--all-launches", "--nvtx-include", "*", "--", *script("reference/advice.py"))


@alone
class CudaCauses(CudaCauseChecks, GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.launches = [
            launch
            for name in ("gemv", "constant_table", "harmless_flaws")
            for launch in launches_on_gh100("-k", "^(gemv[02x]|decode|.*_both|.*_costly)", "--", *program(name))
        ]

    def test_the_gate_tests_a_rule_before_it_fails_a_kernel(self):
        checked = harness.warpgauge_json("check", "-k", "gemv0", "--", *program("gemv"))
        self.assert_exit(checked, harness.VIOLATION)
        (kernel,) = checked.report["kernels"]
        self.assertEqual([item["rule"] for item in kernel["items"] if item["state"] == "fails"], ["narrow-accesses"])


@alone
@needs("torch", "triton")
class TritonCauses(TritonCauseChecks, GpuTest):
    @classmethod
    def setUpClass(cls):
        options = ("--all-launches", "--nvtx", "-k", "^(first_attempt|attention|gradient)", "--")
        cls.launches = [
            launch
            for name in ("attention", "ordered_atomics")
            for launch in launches_on_gh100(*options, *script(f"reference/{name}.py"))
        ]
