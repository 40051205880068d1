"""The collector when calls of the stand-in for the driver and CUPTI fail."""

import collections
import concurrent.futures
import os
import unittest

import harness
from stand_in_case import (
    EVERY_LAUNCH,
    StandInTest,
    codes,
    loaded,
)

SANITIZED = "WARPGAUGE_COLLECTOR_BUILD" in os.environ


class Failures(StandInTest):
    def test_a_known_cause_has_its_code_and_remedy_also_in_the_capture(self):
        capture, log = self.folder / "run.wgcap", self.folder / "debug.log"
        options = (*EVERY_LAUNCH, "-o", capture, "--debug-log", log)
        report = self.profile("launches 1", *options, code=harness.NOT_MEASURED, STAND_IN_COUNTERS=35).report
        (problem,) = report["launches"][0]["problem_details"]
        self.assertEqual(problem["code"], "counters-forbidden")
        self.assertIn("cuptiRangeProfilerStart", problem["detail"])
        self.assertIn("CAP_PERFMON", problem["remedy"])
        self.assertEqual(report["launches"][0]["problem"], f"{problem['detail']} {problem['remedy']}")
        self.assertEqual(harness.warpgauge_json("report", capture).launches[0]["problem_details"], [problem])
        self.assertIn("cuptiRangeProfilerStart failed", log.read_text())

    def fail_once(self, call):
        log = self.folder / call
        ran = self.run_on("graph", *EVERY_LAUNCH, "--debug-log", log, STAND_IN_FAIL=call)
        return call, ran, log.read_text()

    def test_under_wsl_the_remedy_is_that_of_windows(self):
        options = {"STAND_IN_COUNTERS": 35, "WSL_DISTRO_NAME": "Ubuntu"}
        (launch,) = self.profile("launches 1", *EVERY_LAUNCH, code=harness.NOT_MEASURED, **options).launches
        self.assertIn("NVIDIA Control Panel", launch["problem"])

    @unittest.skipIf(SANITIZED, "it takes too long with a sanitizer")
    def test_whichever_call_fails_the_result_and_every_value_are_right_or_the_failure_is_told(self):
        self.profile("graph", *EVERY_LAUNCH, STAND_IN_CALLS=self.folder / "calls")
        counts = collections.Counter((self.folder / "calls").read_text().split())
        self.assertGreater(len(counts), 55)
        # Of the calls that repeat with every replay, the first, the last and two between.
        calls = [
            f"{name}:{n}"
            for name, count in counts.items()
            for n in range(1, count + 1)
            if n in (1, 3, count // 2, count)
        ]
        outcomes = collections.Counter()
        with concurrent.futures.ThreadPoolExecutor(2) as pool:
            for call, ran, log in pool.map(self.fail_once, calls):
                with self.subTest(call):
                    outcomes[self.judge_failure(call, ran, log)] += 1
        self.assertGreater(outcomes["told"], len(calls) / 3)
        self.assertLess(outcomes["stopped"], len(calls) / 5)

    def judge_failure(self, call, ran, log):
        self.assertRegex(log, call.partition(":")[0].removesuffix("_v2") + r"\w* failed")
        values = [loaded(launch) for launch in ran.launches]
        for launch, value, right in zip(ran.launches, values, range(10, 14), strict=False):
            self.assertIn(value, (right, "skipped", "partial"))
            self.assertEqual(bool(launch["problem_details"]), launch["status"] != "measured")
        stopped = "program-stopped" in codes(ran.report)
        self.assertIn(ran.stdout, ["12\n14\n", *(["", "12\n"] if stopped else [])], ran.stderr)
        whole = values == [10, 11, 12, 13] and not codes(ran.report)
        self.assertEqual(ran.code, harness.DONE if whole else harness.NOT_MEASURED, ran.stderr)
        return "harmless" if whole else "stopped" if stopped else "told"
