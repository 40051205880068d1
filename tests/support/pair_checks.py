"""What must hold of a report on `warpgauge-kernels all`, whether it is live or recorded."""

import re

import harness

# Their kernels need Hopper's own instructions, and pipeline_checks.py tries them.
PIPELINE_RULES = {
    "exposed-epilogue",
    "loads-and-mma-take-turns",
    "lone-warpgroup",
    "serialised-wgmma",
    "staged-operands",
    "too-few-stages",
    "wave-quantisation",
}


def rules_that_can_warn():
    texts = {path.stem: path.read_text() for path in (harness.ROOT / "rules").glob("*.yaml")}
    warning = {rule for rule, text in texts.items() if re.search("^severity: (warning|error)", text, re.MULTILINE)}
    return sorted(warning - PIPELINE_RULES)


def warnings_of(launch):
    return [finding["rule"] for finding in launch["findings"] if finding["severity"] != "info"]


class PairChecks:
    """A mixin for a test case whose `launches` are that report's."""

    def group(self, name):
        return [launch for launch in self.launches if launch["demangled"].startswith(name.replace("-", "_") + "::")]

    def by_rule(self, which, describe):
        return {rule: describe(self.group(rule)[which]) for rule in rules_that_can_warn()}

    def test_every_rule_that_can_warn_has_a_pair(self):
        self.assertEqual([rule for rule in rules_that_can_warn() if len(self.group(rule)) != 2], [])

    def test_each_flawed_kernel_warns_with_its_rule_alone(self):
        self.assertEqual({rule: got for rule, got in self.by_rule(0, warnings_of).items() if got != [rule]}, {})

    def test_no_twin_warns(self):
        self.assertEqual({rule: got for rule, got in self.by_rule(1, warnings_of).items() if got}, {})

    def test_each_twin_is_faster(self):
        before, after = (self.by_rule(which, lambda launch: launch["metrics"]["duration"]) for which in (0, 1))
        self.assertEqual([rule for rule in before if before[rule] < 1.2 * after[rule]], [])

    def test_healthy_kernels_do_not_warn(self):
        healthy = self.group("healthy")
        self.assertEqual(len(healthy), 8)
        self.assertEqual({launch["demangled"]: warnings_of(launch) for launch in healthy if warnings_of(launch)}, {})

    def test_a_cold_spill_is_noted(self):
        (launch,) = (launch for launch in self.group("healthy") if "cold_spill" in launch["demangled"])
        self.assertIn(("register-spills", "info"), [(found["rule"], found["severity"]) for found in launch["findings"]])

    def test_every_rule_is_decided(self):
        self.assertEqual([launch["undecided"] for launch in self.launches if launch["undecided"]], [])
