"""SASS metrics and PC sampling keep state in CUPTI that counters do not, so they too meet the hard programs."""

import harness
from gpu_case import FULL, GpuTest, program, smoke


class FullSet(GpuTest):
    def check(self, name, mode, expected, *options):
        profiled = self.profile(program(name, mode), *FULL, "--all-launches", *options)
        self.assert_rounds(profiled, expected)
        self.assert_instructions_counted(profiled)
        self.assertNotIn("second time", profiled.stderr)
        self.assertGreater(min(launch["samples"] for launch in profiled.launches), 0)
        return profiled.launches

    def assert_instructions_counted(self, profiled):
        for metrics in (launch["metrics"] for launch in profiled.launches):
            self.assertEqual(metrics["smsp__sass_inst_executed"], metrics["smsp__inst_executed.sum"])

    @smoke
    def test_graph_nodes(self):
        launches = self.check("graphs", "captured", [10, 11, 12, 13])
        self.assertEqual([launch["graph_node"] for launch in launches], [True] * 4)

    def test_launch_during_a_capture_elsewhere(self):
        launches = self.check("graphs", "capture_elsewhere", [10, 20, 21])
        self.assertEqual([launch["graph_node"] for launch in launches], [False, True, True])

    def test_two_contexts(self):
        self.check("launch_kinds", "contexts", [10, 20, 11, 21])

    def test_one_run(self):
        self.check("sequences", "alternate", [10, 20, 11, 21, 12])

    def test_skipped_first_launches(self):
        self.check("sequences", "alternate", [21, 12], "-s", "3")

    def test_no_match(self):
        for mode in ("plain", "contexts", "reset"):
            self.profile(program("launch_kinds", mode), *FULL, "-k", "absent", code=harness.NOT_MEASURED)

    @smoke
    def test_device_reset(self):
        self.check("launch_kinds", "reset", [10, 11, 20, 21])

    def test_the_count_is_reached_after_a_reset(self):
        self.assert_rounds(self.profile(program("launch_kinds", "reset"), "-c", "3"), [10, 11, 20])

    def test_contexts_that_end_are_measured_in_one_run(self):
        profiled = self.profile(program("launch_kinds", "context_ends"), "--all-launches")
        self.assert_rounds(profiled, list(range(10, 100, 10)))
        self.assert_instructions_counted(profiled)

    def test_the_program_goes_on_unharmed_once_the_count_is_reached(self):
        modes = {"launch_kinds": "jit threads contexts reset child", "graphs": "captured update", "sequences": "ranges"}
        for name, listed in modes.items():
            for mode in listed.split():
                launches = self.profile(program(name, mode), *FULL, "--nvtx", "-c", "1").launches
                self.assertEqual({launch["status"] for launch in launches}, {"measured"}, mode)
