"""Small, well-formed captures that name much from many places. They are crafted, and hold no measurement."""

import ctypes
import json
import re
import resource
import unittest
from pathlib import Path

import harness
from cli_case import SANITIZED, ZOO, CliTest

HEADER = ZOO.read_bytes()[:20]
SECTIONS = harness.ROOT / "sections"
FORMATS = ("text", "json", "csv", "markdown", "html")
MOST_BYTES = 512e6
REFUSAL_SECONDS = 2
WORK_SECONDS = 6  # for captures within the limits; it leaves room for a slow machine
EXECUTED = "smsp__sass_inst_executed"


def compress(data):
    checksum_flag = 201
    zstd = ctypes.CDLL("libzstd.so.1")
    zstd.ZSTD_createCCtx.restype = ctypes.c_void_p
    context = ctypes.c_void_p(zstd.ZSTD_createCCtx())
    zstd.ZSTD_CCtx_setParameter(context, checksum_flag, 1)
    frame = ctypes.create_string_buffer(len(data) + 1000)
    size = zstd.ZSTD_compress2(context, frame, ctypes.c_size_t(len(frame)), data, ctypes.c_size_t(len(data)))
    zstd.ZSTD_freeCCtx(context)
    return frame.raw[:size]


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
    def capture(self, records, sections=("SourceCounters",), **device):
        start = [("run", {"sections": sections}), ("device", {"name": "GPU", **device}), ("names", [])]
        text = "".join(f"{kind} {json.dumps(body)}\n" for kind, body in [*start, *records])
        return self.write("crafted.wgcap", HEADER + compress(text.encode()))

    def bounded(self, *arguments, seconds=WORK_SECONDS):
        """Time is the processor's, so that other work on the machine does not count."""
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        ran = harness.warpgauge(*arguments, "--log-file", "/dev/null")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        self.assertLess(after.ru_utime - before.ru_utime, seconds, arguments)
        self.assertLess(after.ru_maxrss * 1024, MOST_BYTES, arguments)
        return ran

    def assert_over_the_limits(self, *arguments):
        ran = self.bounded(*arguments, seconds=REFUSAL_SECONDS)
        self.assert_exit(ran, harness.BAD_USAGE)
        self.assertIn("expands too far for its size", ran.stderr)

    def test_many_launches_of_a_long_kernel_are_reported(self):
        launches = [record for i in range(500) for record in (table(["k"], i + 1), launch(counts=i))]
        capture = self.capture([function("k", 30000), *launches])
        for name in FORMATS:
            self.assert_exit(self.bounded("report", capture, "--format", name), harness.DONE)
        last = harness.warpgauge_json("report", capture, "--metrics", f"{EXECUTED},source__code_size").launches[-1]
        self.assertEqual((last["metrics"][EXECUTED], last["metrics"]["source__code_size"]), (500, 16 * 30000))

    def test_a_long_kernel_with_another_callee_in_each_launch(self):
        each = [(function(f"f{i}"), table(["k", f"f{i}"]), launch(counts=i)) for i in range(1000)]
        capture = self.capture([function("k", 30000), *(record for records in each for record in records)])
        self.assert_over_the_limits("report", capture)

    def test_a_wide_table_in_many_launches(self):
        launches = [record for i in range(1000) for record in (table(["k"]), launch(counts=0, samples=i + 1))]
        wide = table(["k"], columns=[f"{i:01000}" for i in range(10000)])
        self.assert_over_the_limits("check", self.capture([function("k"), wide, *launches]))

    def test_long_texts_in_many_launches(self):
        long = "x" * 5_000_000
        hot = [function("k", text=long), table(["k"]), *[launch(samples=0)] * 1000]
        self.assert_over_the_limits("report", self.capture(hot), "--format", "json")

    def test_a_long_table_in_many_launches(self):
        rows = [[0, 0, [1]]] * 300_000
        long = "table", {"module": "m", "functions": ["k"], "columns": ["wait"], "rows": rows}
        launches = [record for i in range(1000) for record in (table(["k"]), launch(counts=i + 1, samples=0))]
        capture = self.capture([function("k"), long, *launches])
        self.assert_over_the_limits("report", capture)
        self.assert_exit(self.bounded("report", capture, "-c", "2"), harness.DONE)

    def test_a_long_list_of_functions_in_many_launches(self):
        launches = [record for i in range(1000) for record in (table(["k"]), launch(counts=0, samples=i + 1))]
        self.assert_over_the_limits("report", self.capture([table(["k"] * 500_000), *launches]))

    def test_a_long_path_in_many_instructions(self):
        kind, code = function("k", 30000)
        capture = self.capture([(kind, code | {"files": ["a" * 1_000_000]}), table(["k"]), launch(counts=0)])
        for command in ("report", "sass"):
            self.assert_over_the_limits(command, capture)

    def test_a_large_device_in_many_launches(self):
        for device in ({"chip": "x" * 100_000}, {"absent_counters": ["a"] * 300_000}):
            self.assert_over_the_limits("report", self.capture([launch()] * 3000, **device))

    def test_other_counters_in_each_launch(self):
        lists = [("names", [f"c{i}_{j:05}" for j in range(20000)]) for i in range(10)]
        launches = [launch(counters=[i + 1, [0] * 20000]) for i in range(10)] + [launch()] * 3000
        self.assert_over_the_limits("report", self.capture([*lists, *launches]), "--csv", "--page", "raw")

    def test_code_in_which_everything_waits_for_nothing_is_reported(self):
        kind, code = function("k", 30000, "DEPBAR.LE SB0, 0x1")
        sets_no_scoreboard = 7 << 5 | 7 << 8
        for instruction in code["instructions"]:
            instruction[2] = sets_no_scoreboard
        samples = table(["k"], columns=["long_scoreboard"])[1] | {"rows": [[0, 16 * i, [1]] for i in range(30000)]}
        capture = self.capture([(kind, code), ("table", samples), launch(samples=0)])
        self.assert_exit(self.bounded("report", capture, "--format", "html"), harness.DONE)

    def test_what_only_a_format_makes_large_is_stopped(self):
        launches = [record for i in range(500) for record in (table(["k"], i + 1), launch(counts=i))]
        ran = self.bounded("report", self.capture([function("k", 30000), *launches]), "--page", "source")
        self.assert_exit(ran, harness.BAD_USAGE)
        self.assertRegex(ran.stderr, "too much (memory|time) for its size")

    def test_the_most_launches_that_a_tiny_file_can_hold_are_reported(self):
        """As when counters are forbidden: every section was asked for, and every value is missing."""
        sections = re.findall(r"^section: (\w+)", "".join(map(Path.read_text, SECTIONS.glob("*.yaml"))), re.MULTILINE)
        self.assertGreater(len(sections), 8)
        capture = self.capture([launch()] * 3900, sections)
        for name in ("json", "html"):
            self.assert_exit(harness.warpgauge("report", capture, "--format", name, "--log-file", "/dev/null"), 0)

    def test_the_ceiling_can_be_lifted(self):
        capture = self.capture([("names", ["x" * 1_000_000]), *[launch(counters=[1, [1]])] * 150])
        arguments = ("report", capture, "--format", "json")
        self.assert_over_the_limits(*arguments)
        trusting = ("env", "WARPGAUGE_TRUST_CAPTURES=1", harness.WARPGAUGE, *arguments, "--log-file", "/dev/null")
        self.assert_exit(harness.run(*trusting), harness.DONE)
