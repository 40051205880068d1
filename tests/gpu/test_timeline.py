"""`timeline` and `launches` on programs with one flaw each, and on kernels that replay cannot tell about."""

import statistics

import harness
from flaws import FLAWS
from gpu_case import GpuTest, alone, program, smoke

WORK = ("--nvtx-include", "work")


@alone
class Timeline(GpuTest):
    def timeline(self, *words, options=()):
        return self.profile(program("flaws", *words), "timeline", *WORK, *options).report

    def test_each_rule_fires_on_its_flaw_and_not_on_the_fixed_twin(self):
        for name, rule in FLAWS.items():
            options = (*WORK, "--counters", "yes" if name == "tail" else "no")
            for fixed in ([], ["fixed"]):
                with self.subTest(" ".join([name, *fixed])):
                    ran = harness.warpgauge_json("timeline", *options, "--", *program("flaws", name, *fixed))
                    self.assert_exit(ran, harness.DONE)
                    self.assertEqual(rule in [finding["rule"] for finding in ran.report["findings"]], not fixed)

    @smoke
    def test_a_kernel_that_streams_and_then_computes_shows_both(self):
        report = self.timeline("phases")
        (kernel,) = (event for event in report["events"] if event["kind"] == "kernel")

        def mean(metric, first, last):
            start, length = kernel["start_ns"], kernel["end_ns"] - kernel["start_ns"]
            return statistics.mean(v for t, v in report["series"][metric] if first < (t - start) / length < last)

        self.assertGreater(mean("dram.throughput", 0.05, 0.25), 0.6)
        self.assertLess(mean("compute.issue", 0.05, 0.25), 0.3)
        self.assertLess(mean("dram.throughput", 0.6, 0.95), 0.1)
        self.assertGreater(mean("compute.issue", 0.6, 0.95), 0.8)

    def test_kernels_that_wait_for_each_other_get_figures(self):
        kernels = self.timeline("partners")["kernels"]
        self.assertEqual(sorted(kernel["name"] for kernel in kernels), ["partner<0>", "partner<1>"])
        for sampled in (kernel["sampled"] for kernel in kernels):
            self.assertTrue(sampled["shared"])
            self.assertGreater(sampled["metrics"]["dram.throughput"], 0.3)

    def test_sampled_bytes_are_those_that_the_kernel_reads(self):
        (kernel,) = self.timeline("streaming")["kernels"]
        self.assert_close(kernel["sampled"]["metrics"]["dram.bytes"], 512 << 20, 0.05)

    def test_the_interval_follows_a_long_run(self):
        report = self.timeline("many", "600000")
        self.assertEqual(report["kernels"][0]["calls"], 300000)
        self.assertEqual(report["kernels"][0]["sampled"]["missing"], "too short for the interval")
        self.assertEqual(len(report["lost_samples"]), 1, report["lost_samples"])
        ((start, end),) = report["lost_samples"]
        self.assertLess(end - start, 1e9)
        times = [time for time, _ in report["series"]["sm.active"]]
        self.assertEqual((round(times[3] - times[2], -3), round(times[-3] - times[-4], -4)), (5000, 250000))

    def test_a_long_interval_covers_the_last_kernels(self):
        report = self.timeline("many", "60000", options=("--interval", "20ms"))
        self.assertGreater(len(report["series"]["sm.active"]), 2)
        self.assertEqual([span for span in report["lost_samples"] if span[0] > 10e6], [])

    def test_an_interval_that_is_too_short_loses_the_rest_and_says_so(self):
        command = program("flaws", "many", "60000")
        report = self.profile(command, "timeline", *WORK, "--interval", "5us", code=harness.NOT_MEASURED).report
        self.assertEqual([problem["code"] for problem in report["problem_details"]], ["lost"])
        self.assertGreater(len(report["series"]["sm.active"]), 9000)
        self.assertEqual(report["kernels"][0]["calls"], 30000)

    def test_a_dependent_launch_is_not_charged_with_its_wait(self):
        first, second = self.profile(program("flaws", "depends"), "launches", *WORK).report["kernels"]
        self.assertEqual((first["kernel"], second["kernel"]), ("predecessor", "dependent"))
        self.assertLess(second["share"], 0.05)
        self.assert_close(second["wait_ns"], first["total_ns"], 0.1)
