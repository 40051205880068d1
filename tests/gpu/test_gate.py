"""The merge gate on live runs: quiet when nothing changed, and loud about each planted flaw."""

import json
import re
import shlex
import shutil
import tempfile
import unittest
from pathlib import Path

import harness
from gpu_case import PYTHON_TIMEOUT, GpuTest, alone, needs, program, script, starts_early

SOURCE = harness.ROOT / "tests/gpu/programs/planted.cu"


def line_of(marker):
    return next(n for n, text in enumerate(SOURCE.read_text().splitlines(), 1) if marker in text)


@alone
class Gate(GpuTest):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(tempfile.mkdtemp(prefix="warpgauge-test-"))
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.options = ("check", "--baseline", cls.folder / "baseline.yaml")
        cls.first = harness.warpgauge(*cls.options, "--update-baseline", "--", *program("planted"))

    def failures(self, flaw):
        checked = harness.warpgauge_json(*self.options, "--", *program("planted", flaw))
        self.assert_exit(checked, harness.VIOLATION)
        failed = [kernel for kernel in checked.report["kernels"] if kernel["gate"] != "pass"]
        items = [item for kernel in failed for item in kernel["items"] if item["state"] == "fails"]
        return [kernel["kernel"] for kernel in failed], {(item["rule"], item["location"]["line"]) for item in items}

    def test_ten_unchanged_runs_pass(self):
        self.assert_exit(self.first, harness.DONE)
        for _ in range(10):
            self.assert_exit(harness.warpgauge(*self.options, "--", *program("planted")), harness.DONE)

    def test_planted_stride(self):
        kernels, items = self.failures("stride")
        self.assertEqual(kernels, ["gather"])
        self.assertIn(("uncoalesced-global-access", line_of("the stride's line")), items)

    def test_planted_bank_conflict(self):
        kernels, items = self.failures("conflict")
        self.assertEqual(kernels, ["flip_tiles"])
        self.assertIn(("shared-bank-conflicts", line_of("the conflict's line")), items)

    def test_the_page_of_a_live_check_and_its_accept_command(self):
        baseline, page = self.temporary_folder() / "baseline.yaml", self.folder / "page.html"
        shutil.copy(self.options[2], baseline)
        command = ("check", "--baseline", baseline, "--format", "html", "--log-file", page, "--")
        self.assert_exit(harness.warpgauge(*command, *program("planted", "conflict")), harness.VIOLATION)
        data = json.loads(re.search(r'(?s)id="data">(.*?)</script>', page.read_text())[1])
        (failed,) = [kernel for kernel in data["check"]["kernels"] if kernel["gate"] == "fail"]
        (item,) = [item for item in failed["items"] if item["rule"] == "shared-bank-conflicts"]
        self.assertEqual(item["location"]["line"], line_of("the conflict's line"))
        self.assert_exit(harness.warpgauge(*shlex.split(item["accept"])[1:]), harness.DONE)
        self.assert_exit(harness.warpgauge(*command, *program("planted", "conflict")), harness.DONE)

    def test_planted_instructions(self):
        kernels, items = self.failures("instructions")
        self.assertEqual((kernels, {rule for rule, _ in items}), (["iterate"], {"regression"}))

    @unittest.skipUnless(shutil.which("cmake"), "no cmake")
    def test_cmake_function(self):
        folder = self.temporary_folder()
        checks = [
            f'warpgauge_add_check(NAME {flaw} BASELINE "{self.options[2]}" COMMAND "{program("planted")[0]}" {flaw})'
            for flaw in ("healthy", "stride")
        ]
        head = ["cmake_minimum_required(VERSION 3.22)", "project(user NONE)", "enable_testing()"]
        include = f'include("{harness.ROOT}/cmake/WarpgaugeConfig.cmake")'
        (folder / "CMakeLists.txt").write_text("\n".join([*head, include, *checks, ""]))
        self.assert_exit(harness.run("cmake", f"-DWARPGAUGE_EXECUTABLE={harness.WARPGAUGE}", ".", cwd=folder), 0)
        tested = harness.run("ctest", "-j2", "-L", "warpgauge", cwd=folder)
        self.assertRegex(tested.stdout, r"healthy \.+ +Passed")
        self.assertRegex(tested.stdout, r"stride \.+\*\*\*Failed")


class WithoutComparingTimes(GpuTest):
    @starts_early
    def test_a_kernel_on_the_device_heap_is_gated_by_application_replay(self):
        baseline = self.temporary_folder() / "baseline.yaml"
        command = ("check", "--baseline", baseline, "--update-baseline")
        self.assert_exit(harness.warpgauge(*command, "--", *program("faults", "heap")), harness.NOT_MEASURED)
        self.assertFalse(baseline.exists())
        replayed = ("--replay-mode", "application", "--", *program("faults", "heap"))
        checked = harness.warpgauge_json(*command, *replayed, timeout=PYTHON_TIMEOUT)
        self.assert_exit(checked, harness.DONE)
        self.assertEqual([launch["status"] for launch in checked.launches], ["measured"])
        self.assertIn("step_on_heap", baseline.read_text())

    def test_configured_programs_and_budgets(self):
        config = self.temporary_folder() / "warpgauge.yaml"
        config.write_text(
            f"schema: 1\nfail_on: never\nprograms: [{{command: ['{program('planted')[0]}'], kernels: iterate}}]\n"
            "budgets: [{kernel: iterate, metric: roofline.fp32.operations, max: 1000}]\n"
        )
        checked = harness.warpgauge("check", cwd=config.parent)
        self.assert_exit(checked, harness.VIOLATION)
        self.assertIn(f"is {8448 * 256 * (500 * 8 + 6):,} FLOP, over its budget", checked.stdout)


@alone
@needs("torch")
class LibraryKernels(GpuTest):
    def test_gemm_and_attention_pass_the_default_gate(self):
        chosen = ("--nvtx-include", "block", "-k", "nvjet|gemm|sdpa|flash|fmha")
        command = script("reference/torch_workloads.py")
        checked = harness.warpgauge_json("check", *chosen, "--", *command, timeout=PYTHON_TIMEOUT)
        self.assert_exit(checked, harness.DONE)
        self.assertEqual([kernel["gate"] for kernel in checked.report["kernels"]], ["pass", "pass"])
