"""Experiments as recordings hold them: the causes that they give, how they are shown, and users' own definitions."""

import re

import cause_checks
import harness
from advice_checks import finding_of
from cli_case import RECORDINGS, CliTest, edited_copy

CAUSES = RECORDINGS / "causes.wgcap"


class Cuda(CliTest, cause_checks.CudaCauseChecks):
    @classmethod
    def setUpClass(cls):
        cls.launches = harness.warpgauge_json("report", CAUSES).launches


class Triton(CliTest, cause_checks.TritonCauseChecks):
    @classmethod
    def setUpClass(cls):
        cls.launches = harness.warpgauge_json("report", RECORDINGS / "causes-python.wgcap").launches


class Reports(CliTest):
    def test_the_text_says_what_each_figure_rests_on(self):
        text = " ".join(self.output("report", CAUSES, "-k", "tile_both").split())
        self.assertRegex(text, r"at most \d+ us uncoalesced accesses \(harmless_flaws.cu:\d+; measured\)")
        self.assertRegex(text, r"Experiments with arithmetic alone [\d.]+ us [\d.]+x faster")
        text = " ".join(self.output("report", CAUSES, "-k", "gemv2").split())
        self.assertRegex(text, r"Memory alone takes [\d.]+ us and arithmetic alone [\d.]+ us")

    def test_the_gate_does_not_fail_on_a_flaw_that_was_measured_to_be_harmless(self):
        (kernel,) = harness.warpgauge_json("check", CAUSES, "-k", "gemv0").report["kernels"]
        self.assertEqual([item["rule"] for item in kernel["items"] if item["state"] == "fails"], ["narrow-accesses"])

    def test_without_them_a_finding_is_called_an_estimate(self):
        def strip(kind, record):
            if kind == "launch":
                del record["experiments"]

        copy = edited_copy(CAUSES, self.temporary_folder() / "stripped.wgcap", strip)
        (launch,) = harness.warpgauge_json("report", copy, "-k", "tile_both").launches
        self.assertEqual(
            (launch["experiments"], finding_of(launch, "uncoalesced-global-access")["basis"]), ([], "estimated")
        )

    def test_a_training_step_is_mostly_explained(self):
        launches = harness.warpgauge_json("report", RECORDINGS / "programs" / "training.wgcap").launches
        accounts = [
            (1 + x["repeats"], x["time_account"])
            for x in launches
            if "closed library" not in " ".join(x["notes"]) and x["time_account"]
        ]
        above = sum(calls * part["ns"] for calls, account in accounts for part in account[1:])
        self.assertLess(sum(calls * account[-1]["ns"] for calls, account in accounts), 0.2 * above)


class Definitions(CliTest):
    def test_a_users_rule_is_decided_by_the_experiment_that_it_names(self):
        rule = self.write(
            "own.yaml", "schema: 1\nrule: own\nwhen: duration > 0\nmessage: Stores.\nexperiment: no-stores\n"
        )
        launches = harness.warpgauge_json("report", CAUSES, "-k", "tile_both|gemv0", "--rules", rule).launches
        found = [finding_of(launch, "own") for launch in launches]
        self.assertEqual([(f["severity"], f["basis"]) for f in found], [("info", "measured"), ("warning", "measured")])

    def test_instructions_can_be_chosen_by_line_and_by_argument(self):
        metrics = self.write(
            "own.yaml",
            "schema: 1\nmetrics:\n  of_line: {sum_over_instructions: executed * opcode.LDG * (line == 14)}\n"
            "  of_argument: {sum_over_instructions: executed * opcode.LDG * (argument == 0)}\n",
        )
        options = ("-k", "gemv0", "--rules", metrics, "--metrics", "of_line,of_argument")
        (launch,) = harness.warpgauge_json("report", CAUSES, *options).launches
        weights_a_warp_load = 28672 * 8192 / 2 / 32
        self.assertEqual([launch["metrics"][name] for name in ("of_line", "of_argument")], [weights_a_warp_load] * 2)

    def test_the_manuals_experiment_is_valid(self):
        (text,) = re.findall(r"```yaml\n(.*?)```", (harness.ROOT / "docs/experiments.md").read_text(), re.DOTALL)
        self.assertIn("no-weight-loads", self.output("list", "experiments", "--rules", self.write("own.yaml", text)))

    def test_a_mistake_is_named(self):
        for text, says in (
            ("experiment: own\nchange: remove", "needs 'instructions'"),
            ("experiment: own\nchange: delete", "remove"),
            ("experiment: own\nchange: warm-l2\nregisters: 32", "does not go with"),
            ("experiment: own\nchange: remove\ninstructions: opcode.LGD", "has no 'opcode.LGD'"),
            ("rule: own\nwhen: duration > 0\nmessage: x\nexperiment: no-lods", "no-loads"),
            ("chips: {GH100: {duration: 5}}", "chip.*"),
        ):
            with self.subTest(text):
                self.assert_refused(["validate", self.write("own.yaml", f"schema: 1\n{text}\n")], "own.yaml:", says)

    def test_a_chips_table_sets_its_constants(self):
        table = self.write(
            "own.yaml", "schema: 1\nchips:\n  GH100: {chip.start_time: 3500}\n  AD102: {chip.start_time: 1}\n"
        )
        floors = [
            harness.warpgauge_json("report", CAUSES, "-k", "gemv0", *own).launches[0]["metrics"]["duration.floor"]
            for own in ((), ("--rules", table))
        ]
        self.assertAlmostEqual(floors[1] - floors[0], 1000)
