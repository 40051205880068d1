"""How the address probe reaches its runner and stands in for counters, on the stand-in. Its counts are made up."""

import unittest

import harness
from cli_case import has_disassembler
from stand_in_case import INSIDE, StandInTest, codes

ONE_LAUNCH = ("-k", "set_cell", "-c", "1")
NO_COUNTERS = (*ONE_LAUNCH, "--counters", "no")


@unittest.skipUnless(has_disassembler(), "no nvdisasm")
class Addresses(StandInTest):
    reads_sass = True
    sanitizer = INSIDE["WARPGAUGE_CUPTI"]

    def assert_probed(self, report):
        (launch,) = report["launches"]
        self.assertEqual([(a["argument"], a["lane_stride"], a["sectors"]) for a in launch["accesses"]], [(0, 32, 32)])
        self.assertEqual(launch["metrics"]["footprint.read"], 1024)
        return launch

    def assert_counted_without_counters(self, report):
        launch = self.assert_probed(report)
        self.assertTrue(launch["without_counters"])
        self.assertGreater(launch["metrics"]["instructions.warp"], 2)
        self.assertIsNone(launch["metrics"]["dram.throughput"])
        self.assertIn("No hardware counters were read", " ".join(report["notes"]))

    def test_a_footprint_that_is_asked_for_starts_the_probe(self):
        self.assert_probed(self.profile("to-lift", *ONE_LAUNCH, "--metrics", "footprint.read").report)

    def test_with_counters_no_the_counters_are_never_touched(self):
        calls = self.folder / "calls"
        self.assert_counted_without_counters(self.profile("to-lift", *NO_COUNTERS, STAND_IN_CALLS=calls).report)
        self.assertNotRegex(calls.read_text(), "RangeProfiler|SassMetrics|PCSampling")

    def test_where_counters_are_denied_or_busy_the_probe_takes_their_place(self):
        for error, code in ((35, "counters-forbidden"), (26, "counters-busy")):
            report = self.profile("to-lift", *ONE_LAUNCH, code=harness.NOT_MEASURED, STAND_IN_COUNTERS=error).report
            self.assert_counted_without_counters(report)
            self.assertEqual(codes(report), [code])

    def test_the_gate_keeps_the_probes_counts_in_its_baseline(self):
        baseline = self.folder / "baseline.yaml"
        options = ("check", *NO_COUNTERS, "--baseline", baseline, "--fail-on", "error")
        self.profile("to-lift", *options, "--update-baseline", STAND_IN_COUNTERS=35)
        text = baseline.read_text()
        self.assertIn("smsp__sass_sectors_mem_global: 32", text)
        baseline.write_text(text.replace("sectors_mem_global: 32", "sectors_mem_global: 4"))
        failed = self.profile("to-lift", *options, code=harness.VIOLATION, STAND_IN_COUNTERS=35)
        self.assertIn("rose from 4 sectors to 32 sectors", str(failed.report["kernels"]))
        with_counters = self.run_on("to-lift", "check", *ONE_LAUNCH, "--baseline", baseline)
        self.assertIn("only one of the two runs read counters", str(with_counters.report["kernels"]))

    def test_a_probe_that_fails_harms_nothing_and_passes_no_check(self):
        for failure in ("crash", "refused"):
            report = self.profile(
                "to-lift", "check", *NO_COUNTERS, code=harness.NOT_MEASURED, STAND_IN_HOOKS=failure
            ).report
            self.assertIn("Its addresses could not be recorded", " ".join(report["launches"][0]["notes"]))
            self.assertEqual(codes(report), ["no-instruction-counts"])

    def test_without_the_library_only_the_probe_is_missing(self):
        self.sanitizer = self.folder / "absent.so"
        report = self.profile("to-lift", *ONE_LAUNCH, "--metrics", "duration", "--addresses", "yes").report
        self.assertEqual(report["launches"][0]["status"], "measured")
        self.assertIn("cuda-sanitizer-api", " ".join(report["notes"]))
        (launch,) = self.profile("to-lift", *NO_COUNTERS, code=harness.NOT_MEASURED).launches
        self.assertIn("cuda-sanitizer-api", launch["problem"])
        self.profile("to-lift", *NO_COUNTERS, "--metrics", "duration")
