"""The timeline's real sampler, on the stand-in, which reads as slowly as it is told to."""

import itertools

import harness
from stand_in_case import StandInTest, mostly_waits, overlap_waits

load_tests = overlap_waits

METRIC = "schema: 1\nmetrics:\n  sampled.number: {title: Number, doc: Of the sample., value: stand_in__a.sum}\n"


class Sampler(StandInTest):
    def timeline(self, milliseconds, *options, **settings):
        (self.folder / "metric.yaml").write_text(METRIC)
        return self.profile(f"lasts {milliseconds}", "timeline", "--rules", self.folder, *options, **settings).report

    def stretches(self, report):
        """The interval of each unbroken run of samples."""
        series = report["series"]["number"]
        steps = [round(b[0] - a[0], -3) if b[1] == a[1] + 1 else None for a, b in itertools.pairwise(series)]
        return [interval for interval, _ in itertools.groupby(steps) if interval is not None]

    def holes(self, report):
        return [span for span in report["lost_samples"] if span[0] > report["series"]["number"][0][0]]

    def assert_reaches_the_end(self, report, interval):
        last_call = max(event["end_ns"] for event in report["events"] if event["kind"] == "call")
        self.assertGreaterEqual(report["series"]["number"][-1][0] + interval / 2, last_call)

    @mostly_waits
    def test_a_slow_host_loses_samples_only_while_the_interval_changes(self):
        report = self.timeline(4000, STAND_IN_DECODE_US=85)
        self.assertEqual(self.stretches(report), [5_000, 250_000])
        self.assertEqual(len(self.holes(report)), 1)
        self.assert_reaches_the_end(report, 250_000)

    @mostly_waits
    def test_the_seams_between_readings_are_not_lost_samples(self):
        report = self.timeline(1000, "--interval", "1ms")
        times = [time for time, _ in report["series"]["number"]]
        self.assertTrue(any(b - a > 1_000_000 for a, b in itertools.pairwise(times)))
        self.assertEqual(self.holes(report), [])

    @mostly_waits
    def test_a_host_that_falls_behind_gets_a_longer_interval(self):
        report = self.timeline(8000, STAND_IN_DECODE_US=240)
        self.assertEqual(self.stretches(report)[-1], 2_000_000)
        self.assert_reaches_the_end(report, 2_000_000)

    @mostly_waits
    def test_a_chosen_interval_that_it_cannot_read_loses_the_rest_and_says_so(self):
        report = self.timeline(4000, "--interval", "100us", STAND_IN_DECODE_US=240, code=harness.NOT_MEASURED)
        self.assertEqual([problem["code"] for problem in report["problem_details"]], ["lost"])
        self.assertEqual(set(self.stretches(report)), {100_000})

    def test_a_long_interval_covers_the_end(self):
        report = self.timeline(250, "--interval", "100ms")
        self.assertEqual(self.stretches(report), [100_000_000])
        self.assert_reaches_the_end(report, 100_000_000)

    def test_each_failing_call_leaves_the_program_and_its_trace(self):
        log = self.folder / "calls"
        self.timeline(10, STAND_IN_CALLS=log)
        calls = {call for call in log.read_text().split() if call.startswith("cuptiPmSampling")}
        self.assertEqual(len(calls), 10)
        for call in sorted(calls - {"cuptiPmSamplingDisable"}):
            with self.subTest(call):
                report = self.timeline(10, STAND_IN_FAIL=f"{call}:1", code=harness.NOT_MEASURED)
                self.assertIn(call, report["problem_details"][0]["detail"])
                self.assertEqual([kernel["calls"] for kernel in report["kernels"]], [2])
