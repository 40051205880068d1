"""What kernel replay cannot restore is skipped, and application replay measures it."""

import harness
from gpu_case import ONLY_FFMA, TWO_PASSES, GpuTest, alone, program, smoke

APPLICATION_REPLAY = ("--replay-mode", "application", *TWO_PASSES)


class ApplicationReplay(GpuTest):
    def check_advised(self, mode, reason):
        profiled = self.profile(program("faults", mode), *ONLY_FFMA, code=harness.NOT_MEASURED)
        self.assert_rounds(profiled, ["skipped"])
        self.assert_advises_application_replay(profiled.launches[0], reason)

    def check_measured(self, mode):
        profiled = self.profile(program("faults", mode), *APPLICATION_REPLAY)
        self.assert_rounds(profiled, [10])
        self.assertGreater(profiled.launches[0]["passes"], 1)
        self.assertGreater(profiled.launches[0]["metrics"]["smsp__inst_executed.sum"], 0)

    def test_is_advised_for_device_malloc(self):
        self.check_advised("heap", "malloc")

    @smoke
    def test_measures_device_malloc(self):
        self.check_measured("heap")

    def test_measures_ipc(self):
        self.check_measured("ipc")

    def test_matches_several_launches_across_runs(self):
        profiled = self.profile(program("sequences", "alternate"), *APPLICATION_REPLAY, "--all-launches")
        self.assert_rounds(profiled, [10, 20, 11, 21, 12])

    @alone
    def test_gives_the_spread_of_the_duration(self):
        arguments = ["--replay-mode", "application", "--metrics", "duration", *TWO_PASSES, "-k", "saxpy", "-c", "1"]
        (launch,) = self.profile(program("workloads", "zoo"), *arguments).launches
        self.assertEqual(len(launch["timing"]["repeats_ns"]), 3)
        self.assertLess(launch["timing"]["spread"], 0.2)
        for repeat in launch["timing"]["repeats_ns"]:
            self.assert_close(repeat, launch["metrics"]["duration"], 0.2, "a timed repeat")

    def test_fails_clearly_when_runs_differ(self):
        command = program("faults", "changing", self.temporary_folder() / "marker")
        profiled = harness.warpgauge_json(*APPLICATION_REPLAY, "--", *command)
        self.assert_exit(profiled, harness.NOT_MEASURED)
        self.assert_rounds(profiled, ["skipped"])
        self.assertIn("differ", profiled.launches[0]["problem"])
