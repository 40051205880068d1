"""Users' YAML: as people save it, with mistakes, and hostile."""

import re

import harness
from cli_case import SANITIZED, ZOO, CliTest, needs_toolkit

RULE = """schema: 1
rule: busy-dram
title: DRAM ist überlastet
severity: warning
thresholds:
  limit: {value: 0.6, why: a guess}
when: dram.throughput > limit
message: DRAM runs at {dram.throughput}.
examples:
  - {given: {dram.throughput: 0.7}, expect: fires}
  - {given: {}, expect: unknown}
"""
CHIPS = "TU104,GA100,GA102,AD102,GH100,GB100,GB202"
# What a chip may lack: a pipe, a stall reason or a precision that its hardware does not have.
MAY_BE_ABSENT = (
    r"pipe\.(fma_heavy|fp16|tma)|stall\.(gmma|imc_miss)|roofline\.(fp8|fp4|bf16|tf32|tensor_fp64)\..*"
    r"|tensor\.\w+\.counted_peak|l2\.link_throughput"
)


class Definitions(CliTest):
    def report(self, text):
        return self.output(
            "report", ZOO, "-k", "saxpy", "--page", "summary", "--rules", self.write("my rule.YAML", text).parent
        )

    def refused(self, text, *says):
        ran = self.assert_refused(["validate", self.write("bad.yaml", text).parent], *says)
        self.assertLess(ran.seconds, 20 if SANITIZED else 2)

    def test_built_in_examples_pass(self):
        self.assertIn("examples passed", self.output("validate"))

    @needs_toolkit
    def test_every_metric_resolves_on_every_chip(self):
        lines = self.output("validate", "--chips", CHIPS).splitlines()[:-1]
        self.assertEqual([line.split(":")[0] for line in lines], CHIPS.split(","))
        for line in lines:
            unexpected = [name for name in line.split("absent: ")[1].split() if not re.fullmatch(MAY_BE_ABSENT, name)]
            self.assertEqual(unexpected, [], line[:5])

    @needs_toolkit
    def test_a_counter_that_no_chip_has(self):
        self.refused(
            RULE.replace("> limit", "> limit or dram__byte_read.sum > 0"), "bad.yaml:7", "'dram__bytes_read.sum'?"
        )
        self.assert_refused(["--metrics", "sm__cycles_elapsed.maximum", "true"], "no GPU has this counter")

    def test_the_same_rule_as_people_save_it(self):
        clean = self.report(RULE)
        self.assertIn("DRAM ist überlastet [busy-dram]", clean)
        for variant in (
            "\ufeff" + RULE,
            RULE.replace("\n", "\r\n"),
            RULE.replace("\n", "\r"),
            RULE.replace(" ", "\u00a0"),
            RULE.encode("utf-16"),
            RULE.replace("severity: warning", "Severity: WARNING"),
            RULE.replace("0.6", '"0.6"').replace("schema: 1", "schema: '1'"),
            RULE.replace("0.6", "60%"),
            RULE.replace("0.6", "60 %").replace(
                "dram.throughput > limit", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed > limit"
            ),
            RULE.replace("limit: {value: 0.6, why: a guess}", "first: &shared {value: 0.6}\n  limit: {<<: *shared}"),
            RULE.replace(": ", ":\t", 1),
        ):
            self.assertEqual(self.report(variant), clean, variant)

    def test_mistakes_name_their_place(self):
        self.refused(RULE + "title: again\n", "bad.yaml:12:1: duplicate key 'title'")
        self.refused(RULE.replace("severity", "severty"), "bad.yaml:4:1: unknown key", "did you mean 'severity'")
        self.refused(RULE.replace("when: dram.throughput", "when: dram.thruput"), "bad.yaml:7:7:", "'dram.throughput'?")
        self.refused(RULE.replace("> limit", "> limit and"), "bad.yaml:7:", "expected a number")
        self.refused(RULE.replace("  limit", "\tlimit"), "bad.yaml:6", "tabs")
        self.refused(RULE.replace("0.6", "'0,6'"), "is not a number")
        self.refused(RULE.replace("dram.throughput > limit", "duration > 60%"), "unclear")
        self.refused(RULE.replace("expect: fires", "expect: clear"), "bad.yaml:10:5", "expects clear but gives fires")
        self.refused(RULE.replace("schema: 1", "schema: 2"), "schema 2 is not known")

    def test_hostile_files(self):
        levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]" for n in range(1, 12)]
        self.refused("\n".join(["schema: 1", "a0: &a0 [x]", *levels]), "aliases expanded")
        self.refused("a:\n" + "- b\n" * 250000, "over the limit of 100000 values")
        self.refused("schema: 1\na: &a [*a]", "refers to itself")
        self.refused("schema: 1\na: " + "[" * 100000, "bad.yaml")
        self.refused(RULE.replace("> limit", "> " + "(" * 10000 + "1" + ")" * 10000), "nested more than")
        self.refused(RULE.replace("> limit", "> 1" + "+1" * 70), "group a long sum or product with parentheses")
        self.refused("schema: 1\nmetrics: {a: {value: b}, b: {value: a + 1}}", "cycle: a -> b -> a")
        chain = "".join(f"  m{n}: {{value: m{n + 1}}}\n" for n in range(3000))
        self.refused(f"schema: 1\nmetrics:\n{chain}  m3000: {{value: 1}}", "deep")

    def test_stray_comma(self):
        self.refused(",", "bad.yaml:1:1", "stray")
        self.refused('{"schema": 1},\n', "bad.yaml:1:14", "stray")
        self.refused(f"{RULE}\n---\n,", "stray")

    def test_pathological_regex(self):
        arguments = ["report", ZOO, "--kernel-name-base", "demangled", "-k", r"^((.*)*)*(.*)*\1\2!"]
        ran = self.assert_refused(arguments, "backtracks too much")
        self.assertLess(ran.seconds, 60 if SANITIZED else 2)

    def test_own_metric_and_section(self):
        folder = self.write(
            "m.yaml", "schema: 1\nmetrics: {per_thread: {value: instructions.thread / launch__thread_count}}"
        ).parent
        (folder / "s.yaml").write_text("schema: 1\nsection: Mine\nmetrics: [per_thread]")
        ran = harness.warpgauge_json("report", ZOO, "-k", "saxpy", "--rules", folder, "--section", "Mine")
        self.assertEqual(ran.launches[0]["metrics"]["per_thread"], 16)
