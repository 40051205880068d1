"""Profiling blocks, on the stand-in for the driver and CUPTI."""

import re

import harness
from stand_in_case import (
    COUNTERS,
    INSTRUCTIONS,
    LIBRARIES,
    OUTSIDE,
    StandInTest,
    mostly_waits,
    overlap_waits,
)

load_tests = overlap_waits


class Blocks(StandInTest):
    def blocks(self, *options, program="blocks", **settings):
        settings["LD_LIBRARY_PATH"] = LIBRARIES
        return harness.run(*self.command(program, *options, injected=False, **settings), env=OUTSIDE, timeout=200)

    def test_blocks_end_while_other_threads_launch(self):
        for options in (["--metrics", ",".join([*COUNTERS, INSTRUCTIONS])], ["triage"]):
            ran = self.blocks(*options, program="racing_blocks")
            self.assertEqual((ran.code, ran.stdout, ran.stderr), (0, "60 blocks, 0 wrong results\n", ""))

    @mostly_waits
    def test_a_program_that_must_be_stopped_is_told_why(self):
        options = ("--metrics", ",".join(COUNTERS))
        in_place = {"ATTACH_FIRST": 1, "STAND_IN_EXCLUSIVE": 1}
        self.blocks(*options, **in_place, STAND_IN_CALLS=self.folder / "calls")
        # The last launch of a helper kernel puts the program's memory back.
        last = (self.folder / "calls").read_text().split().count("cuLaunchKernel")
        runs = [
            self.blocks(*options, **in_place, STAND_IN_FAIL=f"cuLaunchKernel:{n}") for n in range(last - 2, last + 1)
        ]
        stopped = [ran for ran in runs if ran.code == harness.NOT_MEASURED]
        self.assertTrue(stopped)
        for ran in stopped:
            self.assertRegex(ran.stderr, "warpgauge: The program was stopped, because .* out of the block")

    def test_each_sees_the_value_of_its_launch_and_leaves_the_result(self):
        ran = self.blocks("--metrics", ",".join(COUNTERS))
        self.assertEqual((ran.code, ran.stderr), (0, ""))
        for counter in COUNTERS:
            self.assertEqual(re.findall(rf'"{counter}":(\d+)', ran.stdout), ["12", "13", "14"])
        self.assertIn("result 15", ran.stdout)

    @mostly_waits
    def test_a_library_is_loaded_while_a_launch_waits_for_its_replay(self):
        options = ("--all-launches", "--metrics", ",".join(COUNTERS))
        ran = self.blocks(*options, program="block_around_plugin")
        self.assertEqual((ran.code, ran.stderr), (0, ""))
        for counter in COUNTERS:
            self.assertEqual(re.findall(rf'"{counter}":(\d+)', ran.stdout), ["10", "20"])
        self.assertEqual(re.findall(r"(?:plugin|result) (\d+)", ran.stdout), ["21", "11"])

    def test_a_bad_option_is_an_exception(self):
        self.assertRegex(self.blocks("--set", "most").stdout, "^bad-input: .*most")
