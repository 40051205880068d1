"""Crafted captures that name much from many places, and hold no measurement. Their cost must follow the job's size."""

import csv
import io
import json
import re
import unittest
from pathlib import Path

import harness
from cli_case import HEADER_SIZE, SANITIZED, ZOO, CliTest, compress

SECTIONS = harness.ROOT / "sections"
MOST_BYTES = 512 << 20
WORK_SECONDS = 6  # for captures within the limits; it leaves room for a slow machine
EXECUTED = "smsp__sass_inst_executed"


def function(name, instructions=1, text="NOP"):
    code = [[16 * i, text, 0, "", [[0, 1]], 0] for i in range(instructions)]
    return "function", {"module": "m", "name": name, "files": ["a.cu"], "instructions": code}


def table(functions, count=1, columns=(EXECUTED,)):
    rows = [[0, 0, [count] * len(columns)]]
    return "table", {"module": "m", "functions": functions, "columns": columns, "rows": rows}


def launch(**fields):
    return "launch", {"mangled": "k", "facts": [0, []], "counters": [0, []], **fields}


@unittest.skipIf(SANITIZED, "sanitizers change time and memory")
class HostileCaptures(CliTest):
    def bounded(self, *arguments):
        """Returns the report. Time is the processor's, so that other work on the machine does not count."""
        ran = harness.run("prlimit", f"--data={MOST_BYTES}", f"--cpu={WORK_SECONDS}", harness.WARPGAUGE, *arguments)
        self.assertEqual(ran.code, harness.DONE, ran.stderr)
        return ran.stdout

    def launches_of_a_long_kernel(self, count):
        launches = [record for i in range(count) for record in (table(["k"], i + 1), launch(counts=i))]
        return self.capture([function("k", 30000), *launches])

    def test_many_launches_of_a_long_kernel_are_reported_in_every_format(self):
        report = (
            "report",
            self.launches_of_a_long_kernel(500),
            "--metrics",
            f"{EXECUTED},source__code_size",
            "--format",
        )
        last = json.loads(self.bounded(*report, "json"))["launches"][-1]
        self.assertEqual((last["metrics"][EXECUTED], last["metrics"]["source__code_size"]), (500, 16 * 30000))
        self.assertIn("[499] k", self.bounded(*report, "text"))
        self.assertEqual(len(list(csv.DictReader(io.StringIO(self.bounded(*report, "csv"))))), 2 * 500)
        self.assertRegex(self.bounded(*report, "markdown"), r"\| 499 \|")
        self.assertIn('"id":499', self.bounded(*report, "html"))

    def test_the_listing_of_a_long_kernel_is_shown_whole(self):
        text = self.bounded("report", self.launches_of_a_long_kernel(5), "--page", "source", "--print-source", "sass")
        self.assertEqual(text.count(" NOP"), 5 * 30000)

    def test_a_long_table_costs_only_in_the_launches_that_are_chosen(self):
        rows = [[0, 0, [1]]] * 300_000
        long = "table", {"module": "m", "functions": ["k"], "columns": ["wait"], "rows": rows}
        launches = [record for i in range(1000) for record in (table(["k"]), launch(counts=i + 1, samples=0))]
        text = self.bounded("report", self.capture([function("k"), long, *launches]), "-c", "2", "--format", "json")
        self.assertEqual([each["samples"] for each in json.loads(text)["launches"]], [300_000] * 2)

    def test_code_in_which_everything_waits_for_nothing_is_reported(self):
        kind, code = function("k", 30000, "DEPBAR.LE SB0, 0x1")
        sets_no_scoreboard = 7 << 5 | 7 << 8
        for instruction in code["instructions"]:
            instruction[2] = sets_no_scoreboard
        samples = table(["k"], columns=["long_scoreboard"])[1] | {"rows": [[0, 16 * i, [1]] for i in range(30000)]}
        page = self.bounded(
            "report", self.capture([(kind, code), ("table", samples), launch(samples=0)]), "--format", "html"
        )
        self.assertGreaterEqual(page.count("DEPBAR.LE"), 30000)

    def test_launches_that_compress_to_almost_nothing_are_all_reported(self):
        """As when counters are forbidden: every section was asked for, and every value is missing."""
        sections = re.findall(r"^section: (\w+)", "".join(map(Path.read_text, SECTIONS.glob("*.yaml"))), re.MULTILINE)
        self.assertGreater(len(sections), 8)
        capture = self.capture([launch()] * 6000, sections)
        self.assertLess(capture.stat().st_size, 1000)
        self.assertIn("[5999] k", self.output("report", capture, "--page", "summary"))

    def test_a_record_over_the_limit_is_refused_at_once(self):
        capture = self.write("large.wgcap", ZOO.read_bytes()[:HEADER_SIZE] + compress(b" " * (257 << 20)))
        self.assertLess(self.assert_refused(["report", capture], "larger than 256 MiB").seconds, WORK_SECONDS)
