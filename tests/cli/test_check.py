"""The merge gate on a recording."""

import json
from xml.etree import ElementTree

import harness
from cli_case import BASELINE, ZOO, CliTest

OWN_RULE = """schema: 1
rule: many-registers
severity: warning
when: launch__registers_per_thread > 8 and dram.throughput > 60%
message: It takes {launch__registers_per_thread}.
"""


class Check(CliTest):
    def check(self, config, *arguments, code, kernels="saxpy"):
        file = self.write("warpgauge.yaml", "schema: 1\n" + config)
        return self.output("check", ZOO, "--config", file, *(["-k", kernels] if kernels else []), *arguments, code=code)

    def test_a_finding_is_one_line(self):
        text = self.check("", code=harness.VIOLATION, kernels="transpose")
        self.assertRegex(text, r"(?m)^\S*workloads\.cu:36: warning: transpose<0>: .* \[shared-bank-conflicts\]$")
        self.assertIn("2 kernels: 1 passed, 1 failed", text)
        self.check("", "--fail-on", "error", code=harness.DONE, kernels="transpose")

    def test_severities_and_thresholds(self):
        for setting in ("off", "info", "{thresholds: {min_ratio: 20}}"):
            config = f"rules: {{shared-bank-conflicts: {setting}}}\nfail_on: warning"
            self.assertNotIn("[shared-bank", self.check(config, "--fail-on", "error", code=0, kernels="transpose"))
        raised = "rules: {shared-bank-conflicts: error}\nfail_on: error"
        self.assertIn(": error: ", self.check(raised, code=harness.VIOLATION, kernels="transpose"))

    def test_budgets(self):
        self.check("budgets: [{kernel: saxpy, metric: duration, max: 1 ms}]", code=harness.DONE)
        text = self.check("budgets: [{kernel: saxpy, metric: occupancy.achieved, min: 99%}]", code=harness.VIOLATION)
        self.assertIn("under its minimum of 99.0%", text)
        text = self.check("budgets: [{kernel: gone, metric: duration, max: 5}]", code=harness.VIOLATION, kernels=None)
        self.assertIn("matches no kernel", text)

    def test_what_was_not_measured_never_passes(self):
        config = "budgets: [{kernel: saxpy, metric: lts__t_requests.sum, max: 5}]"
        report = json.loads(self.check(config, "--format", "json", code=harness.NOT_MEASURED))
        self.assertEqual([kernel["gate"] for kernel in report["kernels"]], ["unmeasured"])
        self.check(config, "--allow-unmeasured", code=harness.DONE)
        self.check("", "--allow-unmeasured", code=harness.NOT_MEASURED, kernels="nothing")

    def test_waivers(self):
        config = "waivers: [{rule: shared-bank-conflicts, kernel: 'transpose<0>', reason: a lesson}]"
        self.assertIn("1 waived finding", self.check(config, code=harness.DONE, kernels="transpose"))
        self.assertIn("unused waiver", self.check(config.replace("<0>", "<1>"), code=1, kernels="transpose"))
        file = self.write("warpgauge.yaml", "schema: 1\nwaivers: [{rule: slow-pipe}]")
        self.assert_refused(["check", ZOO, "--config", file], "warpgauge.yaml:2:11", "reason")

    def test_the_version_1_baseline_passes_its_capture(self):
        self.assertIn("18 passed", self.output("check", ZOO, "--baseline", BASELINE))

    def test_updating_is_stable_and_keeps_filtered_kernels(self):
        file = self.temporary_folder() / "baseline.yaml"
        self.assert_refused(["check", ZOO, "--baseline", file], "--update-baseline")
        self.output("check", ZOO, "--baseline", file, "--update-baseline")
        first = file.read_text()
        self.output("check", ZOO, "--baseline", file, "--update-baseline", "-k", "saxpy")
        self.assertEqual(file.read_text(), first)

    def test_regressions(self):
        fewer = self.edited_baseline("saxpy", r"instructions.warp: \d+", "instructions.warp: 27962026")
        self.assertIn("(+20.0%)", self.output("check", ZOO, "--baseline", fewer, code=harness.VIOLATION))
        faster = self.edited_baseline("saxpy", r"ns: \d+", "ns: 100000")
        self.assertIn("Duration rose", self.output("check", ZOO, "--baseline", faster, code=harness.VIOLATION))
        unknown = self.edited_baseline("divergent", r"\[warp-divergence\]", "[]")
        self.assertIn("[warp-divergence]", self.output("check", ZOO, "--baseline", unknown, code=harness.VIOLATION))

    def test_formats(self):
        def rendered(name):
            return self.check("", "--format", name, code=harness.VIOLATION, kernels="transpose")

        sarif = json.loads(rendered("sarif"))
        (result,) = sarif["runs"][0]["results"]
        place = result["locations"][0]["physicalLocation"]
        self.assertEqual((sarif["version"], result["level"]), ("2.1.0", "warning"))
        self.assertEqual(
            (place["artifactLocation"]["uri"], place["region"]["startLine"]), ("tests/reference/workloads.cu", 36)
        )
        junit = ElementTree.fromstring(rendered("junit"))
        self.assertEqual((junit.get("tests"), len(junit.findall(".//failure"))), ("2", 1))
        self.assertIn("| fails | transpose&#60;0&#62; | shared-bank-conflicts |", rendered("markdown"))

    def test_own_rule_fires_on_an_old_capture(self):
        folder = self.write("own.yaml", OWN_RULE).parent
        self.assertIn("[many-registers]", self.check("", "--rules", folder, code=harness.VIOLATION))
        self.assertIn("[many-registers]", self.output("report", ZOO, "--rules", folder, "-k", "saxpy"))
