"""Profiling, with a stand-in for the program and its collector."""

import csv
import json
from xml.etree import ElementTree

import harness
from cli_case import FAKE_DRIVER, FAKE_PROGRAM, ZOO, CliTest, needs_toolkit

HOSTILE = '=cmd|"\x1b[2J<script>&]]>[a](b)\n# x'


def profile(*arguments, mode=(), **options):
    return harness.warpgauge(*arguments, "--", FAKE_PROGRAM, ZOO, *mode, env=FAKE_DRIVER, **options)


@needs_toolkit
class Launcher(CliTest):
    def test_json_takes_stdout_and_the_capture_reports_the_same(self):
        folder = self.temporary_folder()
        ran = profile("-k", "transpose", "--format", "json", "-o", "run", cwd=folder)
        self.assert_exit(ran, harness.DONE)
        self.assertIn("the program's output", ran.stderr)
        self.assertEqual([launch["name"] for launch in ran.launches], ["transpose<0>", "transpose<1>"])
        self.assertEqual(self.output("report", folder / "run.wgcap", "--format", "json"), ran.stdout)
        again = profile("-o", "run", cwd=folder)
        self.assertEqual((again.code, again.stdout), (harness.BAD_USAGE, ""))
        self.assertIn("-f", again.stderr)

    def test_no_match_lists_the_kernels(self):
        ran = profile("-k", "float4 const")
        self.assert_exit(ran, harness.NOT_MEASURED)
        self.assertRegex(ran.stderr, "Kernels seen: .*saxpy.*--kernel-name-base demangled")

    def test_a_crash_keeps_what_was_measured(self):
        ran = profile("--format", "json", mode=["crash"])
        self.assert_exit(ran, harness.PROGRAM_FAILED)
        self.assertEqual([launch["status"] for launch in ran.launches], ["measured", "skipped"])
        self.assertIn("Lost", ran.launches[1]["problem"])

    def test_a_failing_program(self):
        ran = profile("-k", "saxpy", mode=["fail"])
        self.assert_exit(ran, harness.PROGRAM_FAILED)
        self.assertIn("memory-bound", ran.stdout)
        self.assertIn("exited with code 7", ran.stderr)

    def test_a_collector_of_another_version_is_refused_and_the_program_runs_on(self):
        for sent, shown in (("9.9.9 (protocol 7)", "9.9.9"), ("", "0.1.0")):
            ran = profile(mode=["version", sent])
            self.assert_exit(ran, harness.NOT_MEASURED)
            self.assertIn("refused", ran.stdout)
            self.assertRegex(ran.stderr, f"collector of warpgauge {shown} .* ran unmeasured.*from one release")

    def test_a_program_that_never_uses_cuda(self):
        self.assert_refused(["true"], "never used CUDA", code=harness.NOT_MEASURED, env=FAKE_DRIVER)

    def test_no_gpu(self):
        self.assert_refused(
            ["true"], "cannot measure: no ", code=harness.NOT_MEASURED, env={"CUDA_VISIBLE_DEVICES": ""}
        )

    def test_forbidden_counters_leave_time_and_occupancy(self):
        ran = profile("-k", "shared_limited", mode=["forbidden"])
        self.assert_exit(ran, harness.NOT_MEASURED)
        self.assertRegex(ran.stdout, r"(?s)shared_limited +\d+ us.*timed with events.*Theoretical occupancy +12.5%")

    def test_findings_without_counters_quote_no_missing_value(self):
        ran = profile("--set", "full", "--format", "json", mode=["forbidden"])
        findings = [finding for launch in ran.launches for finding in launch["findings"]]
        self.assertIn("small-grid", [finding["rule"] for finding in findings])
        for finding in findings:
            self.assertNotIn("n/a", finding["message"] + finding["advice"])

    def test_a_gate_on_a_partial_run_leaves_the_baseline(self):
        file = self.temporary_folder() / "baseline.yaml"
        self.assert_exit(
            profile("check", "--baseline", file, "--update-baseline", mode=["forbidden"]), harness.NOT_MEASURED
        )
        self.assertFalse(file.exists())

    def test_names_stay_text(self):
        capture = self.temporary_folder() / "hostile.wgcap"
        self.assertNotIn("\x1b", profile("-o", capture, "--all-launches", mode=["rename", HOSTILE]).stdout)
        self.assertEqual(
            json.loads(self.output("report", capture, "--format", "json"))["launches"][0]["kernel"], HOSTILE
        )
        row = next(csv.DictReader(self.output("report", capture, "--csv").splitlines()))
        self.assertTrue(row["Kernel Name"].startswith("'=cmd"))
        self.assertNotRegex(self.output("report", capture, "--format", "markdown"), r"<script|\]\(|\n# x")
        lenient = ("check", capture, "--allow-unmeasured")
        junit = ElementTree.fromstring(self.output(*lenient, "--format", "junit", code=harness.VIOLATION))
        self.assertIn("<script>", junit.find(".//testcase").get("name"))
        baseline = capture.with_suffix(".yaml")
        self.output(*lenient, "--baseline", baseline, "--update-baseline")
        self.assertNotIn("added:", self.output(*lenient, "--baseline", baseline))
