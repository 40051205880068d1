"""Launches of a live program that are replayed in the runner, on the stand-in."""

import itertools
import os
import re
import shutil
import signal
from pathlib import Path

import generated_checks
import harness
from harness import wait_until
from stand_in_case import (
    COUNTERS,
    EVERY_LAUNCH,
    LIBRARIES,
    OUTSIDE,
    StandInTest,
    codes,
    loaded,
    mostly_waits,
    overlap_waits,
)

load_tests = overlap_waits


def runners_in(log):
    return [int(pid) for pid in re.findall(r"the runner is process (\d+)", log.read_text() if log.exists() else "")]


def is_running(pid):
    try:
        return "State:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False


class ExposedMemory(StandInTest):
    def test_pinned_memory_is_replayed_elsewhere_by_a_runner_that_is_no_child_and_does_not_stay(self):
        calls, log = self.folder / "calls", self.folder / "log"
        profiled = self.profile("pinned", *EVERY_LAUNCH, "--debug-log", log, STAND_IN_CALLS=calls)
        self.assertEqual(profiled.stdout, "15\nno child\n")
        self.assertEqual([loaded(launch) for launch in profiled.launches], [10, 11, 12, 13, 14])
        self.assertEqual([launch["notes"] for launch in profiled.launches], [[]] * 5)
        self.assertNotIn("cuLaunchKernelEx", calls.read_text())  # the call by which the collector replays
        self.assertEqual({is_running(pid) for pid in runners_in(log)}, {False})

    def test_without_a_runner_it_is_skipped_with_the_way_out(self):
        for setting, code in (("STAND_IN_FULL", "no-room"), ("STAND_IN_EXCLUSIVE", "cannot-replay")):
            report = self.profile("pinned", *EVERY_LAUNCH, code=harness.NOT_MEASURED, **{setting: 1}).report
            self.assertEqual(codes(report), [code] * 5)
            self.assertRegex(report["launches"][0]["problem"], "pinned host memory.* --replay-mode application")

    def test_application_replay_runs_such_a_graph_in_the_runner_and_lift_refuses_it(self):
        self.assertEqual(self.seen("pinned", "--replay-mode", "application"), [10, 11, 12, 13, 14])
        options = ("-o", self.folder / "k", "-s", "3")
        lifted = harness.warpgauge("lift", *options, "--", *self.command("scenarios", "pinned"), env=OUTSIDE)
        self.assertEqual((lifted.code, lifted.stdout), (harness.NOT_MEASURED, "15\nno child\n"))
        self.assertIn("outside a graph", lifted.stderr)

    def test_ordinary_host_memory_behind_a_structure_is_not_replayed_in_place(self):
        profiled = self.profile("pageable", *EVERY_LAUNCH, code=harness.NOT_MEASURED, STAND_IN_PAGEABLE=1)
        self.assertEqual(profiled.stdout, "11\n")
        self.assertRegex(profiled.launches[0]["problem"], "ordinary host memory.*--replay-mode application")

    def test_nor_is_it_behind_a_pointer_in_device_memory(self):
        profiled = self.profile("pageable-in-a-table", *EVERY_LAUNCH, code=harness.NOT_MEASURED, STAND_IN_PAGEABLE=1)
        self.assertEqual(profiled.stdout, "11\n")
        self.assertIn("pointer to ordinary host memory", profiled.launches[0]["problem"])

    def test_a_signal_that_leaves_no_trace_is_not_repeated(self):
        profiled = self.profile("rings", *EVERY_LAUNCH, code=harness.NOT_MEASURED)
        self.assertEqual(profiled.stdout, "rung at 0\n")
        self.assertIn("could signal a CPU thread", profiled.launches[0]["problem"])

    def test_memory_that_a_network_card_can_see_is_replayed_elsewhere(self):
        calls = self.folder / "calls"
        self.assertEqual(self.seen("rdma", STAND_IN_CALLS=calls), [10])
        self.assertNotIn("cuLaunchKernelEx", calls.read_text())

    def test_a_kernel_that_writes_a_surface_is_not_measured_without_it(self):
        (launch,) = self.profile("surface", *EVERY_LAUNCH, code=harness.NOT_MEASURED).launches
        self.assertIn("texture or a surface", launch["problem"])

    def test_a_closed_kernel_is_never_copied_and_gets_one_pass_of_its_own_launch(self):
        library = self.folder / "libcublas.so.13"
        shutil.copy(harness.BUILD / "tests" / "stand_in" / "liblibrary.so", library)
        scenario, log = f"calls-library {library}", self.folder / "log"
        options = ("-k", "increment", "--debug-log", log, "--metrics")
        (whole,) = self.profile(scenario, *options, COUNTERS[0], PINNED_CELL=1).launches
        self.assertEqual((whole["metrics"][COUNTERS[0]], whole["passes"], whole["replay_mode"]), (10, 1, "none"))
        many = ",".join(["duration", *COUNTERS])
        (part,) = self.profile(scenario, *options, many, code=harness.NOT_MEASURED, PINNED_CELL=1).launches
        self.assertEqual((part["status"], part["metrics"]["duration"]), ("partial", 20000))
        self.assertRegex(part["problem"], "Only one pass.*licence.*--replay-mode application")
        self.assertEqual(runners_in(log), [])


class Mixed(StandInTest):
    def test_a_runner_that_is_there_takes_the_later_launches_and_outlasts_stream_captures(self):
        log = self.folder / "log"
        options = ("--all-launches", "--metrics", COUNTERS[0], "--debug-log", log)
        command = self.command("generated", "1000", "12")
        self.assert_exit(harness.warpgauge(*options, "--", *command, env=OUTSIDE), 0)
        replaying = re.findall(r" (\d+)/\d+ replaying", log.read_text())
        self.assertGreater(len(replaying), 10)
        self.assertLessEqual(len(list(itertools.groupby(replaying))), 2 + log.read_text().count(", and got 0x"))


class Samples(StandInTest):
    def test_later_launches_get_them_in_the_same_run(self):
        profiled = self.profile("graph", *EVERY_LAUNCH, "--set", "full")
        self.assertEqual(profiled.stderr, "")
        found = [(loaded(launch), launch["samples"]) for launch in profiled.launches]
        self.assertEqual(found, [(value, 3000) for value in range(10, 14)])

    def test_without_a_runner_only_they_are_missing(self):
        options = (*EVERY_LAUNCH, "--set", "full")
        report = self.profile("launches 2", *options, code=harness.NOT_MEASURED, STAND_IN_FULL=1).report
        self.assertEqual(([loaded(launch) for launch in report["launches"]], codes(report)), ([10, 11], ["no-samples"]))


class LateBlocks(StandInTest):
    def late(self, name, *arguments, **settings):
        return self.command(name, *arguments, injected=False, LD_LIBRARY_PATH=LIBRARIES, **settings)

    def test_generated_programs_show_no_difference(self):
        for first in ("1000", "1024"):
            plain, late = (self.late(name, first, "24") for name in ("generated", "generated_late"))
            generated_checks.check_late(self, plain, late, COUNTERS[0], env=OUTSIDE)

    def test_a_launch_that_gives_another_result_there_is_skipped(self):
        ran = harness.run(*self.late("generated_late", "0", "0", "--metrics", COUNTERS[0]), env=OUTSIDE)
        self.assertRegex(ran.stderr, r"did not give the program's result.* differs\. Call attach\(\)")

    def test_one_runner_serves_all_blocks_and_nothing_is_replayed_in_place(self):
        calls, log = self.folder / "calls", self.folder / "log"
        command = self.late("blocks", "--metrics", ",".join(COUNTERS), "--debug-log", log, STAND_IN_CALLS=calls)
        self.assertIn("result 15", harness.run(*command, env=OUTSIDE).stdout)
        self.assertNotIn("cuLaunchKernelEx", calls.read_text())
        replaying = re.findall(r" (\d+)/\d+ replaying", log.read_text())
        self.assertEqual(list(map(int, replaying)), [runners_in(log)[-1]] * 4)


class Failing(StandInTest):
    def start(self):
        """Returns the command and its runner, once that is replaying."""
        log = self.folder / "log"
        options = ("-c", "1", "--metrics", ",".join(COUNTERS), "--debug-log", log)
        command = self.command("scenarios", "pinned", STAND_IN_KERNEL_MS=300)
        process = self.enterContext(harness.start_json(*options, "--", *command, env=OUTSIDE))
        self.assertTrue(wait_until(lambda: runners_in(log) and "replaying" in log.read_text()))
        return process, runners_in(log)[-1]

    def assert_replaced_after(self, sent):
        process, runner = self.start()
        os.kill(runner, sent)
        profiled = process.finish()
        self.assertEqual((profiled.code, profiled.stdout), (harness.DONE, "15\nno child\n"), profiled.stderr)
        self.assertEqual(profiled.launches[0]["metrics"][COUNTERS[0]], 10)
        self.assertFalse(is_running(runner))

    @mostly_waits
    def test_a_runner_that_crashes_is_replaced(self):
        self.assert_replaced_after(signal.SIGKILL)

    @mostly_waits
    def test_a_runner_that_hangs_is_replaced(self):
        self.assert_replaced_after(signal.SIGSTOP)

    @mostly_waits
    def test_a_runner_ends_with_a_parent_that_is_killed(self):
        process, runner = self.start()
        process.signal_group(signal.SIGKILL)
        self.assertTrue(wait_until(lambda: not is_running(runner)))
