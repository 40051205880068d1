"""What the GPU tests share. Their programs make a launch's FFMA count tell which memory it saw: see cells.cuh."""

import functools
import importlib.util
import re
import sys
import unittest
from pathlib import Path

import harness

FFMA = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"
CELLS = 1024
ONLY_FFMA = ("--metrics", FFMA)
EVERY_FFMA = (*ONLY_FFMA, "--all-launches")
# Two passes, so that something has to be restored, or the program run again, between them.
TWO_PASSES = ("--metrics", f"{FFMA},smsp__inst_executed.sum")
# What makes a Range Profiler end early: see safe_pass_count in collect/probes/counter_probe.cpp.
ONE_PASS_AND_SASS = ("--metrics", "duration,smsp__sass_inst_executed")
FULL = ("--set", "full")
PYTHON_TIMEOUT = max(100, harness.DEFAULT_TIMEOUT)


def alone(test):
    """Marks a test or class that needs the GPU to itself: it fills it, faults it, or depends on timing."""
    test.alone = True
    return test


def smoke(test):
    """Marks a test or class for `run.py --smoke`, which uses every collector once within a minute."""
    test.smoke = True
    return test


def takes_up_to(seconds):
    """Gives a class longer than the runner's --timeout."""

    def mark(test):
        test.most_seconds = seconds
        return test

    return mark


def needs(*packages):
    missing = [package for package in packages if importlib.util.find_spec(package) is None]
    return unittest.skipIf(missing, f"no Python package {', '.join(missing)}")


def program(name, *arguments):
    return (harness.BUILD / "tests" / "gpu" / name, *arguments)


@functools.cache
def our_cupti():
    return Path(re.search(r"CUPTI .*\((/.*)\)", harness.warpgauge("--version").stdout)[1])


def other_cupti():
    """That of another major release, which Triton's package provides."""
    triton = importlib.util.find_spec("triton")
    found = Path(triton.origin).parent.glob("backends/nvidia/lib/cupti/libcupti.so.1?") if triton else []
    others = [library for library in found if library.name != our_cupti().name]
    if not others:
        raise unittest.SkipTest("no Triton with a CUPTI of another major release")
    return others[0]


def script(path):
    return (sys.executable, harness.ROOT / "tests" / path)


def rounds_of(launch):
    """The FFMAs that each thread executed, or the launch's status if it was not measured."""
    if launch["status"] != "measured":
        return launch["status"]
    count = launch["metrics"].get(FFMA)
    return count if count is None or count % CELLS else int(count) // CELLS


def findings_of(launch):
    return {finding["rule"]: finding for finding in launch["findings"]}


def warnings_of(launch):
    return [finding["rule"] for finding in launch["findings"] if finding["severity"] != "info"]


def run_plain(command, code=0, **options):
    plain = harness.run(*command, **options)
    if plain.code != code or not plain.stdout:
        raise AssertionError(f"the test's own program fails without the profiler (exit code {plain.code})")
    return plain


class GpuTest(harness.TestCase):
    def assert_same_output(self, profiled, plain):
        if profiled.stdout == plain.stdout:
            return
        pairs = zip([*profiled.stdout.splitlines(), None], [*plain.stdout.splitlines(), None], strict=False)
        got, expected = next((pair for pair in pairs if pair[0] != pair[1]), (profiled.stdout, plain.stdout))
        self.fail(f"the program printed {got!r}, but {expected!r} without the profiler")

    def profile(self, command, *arguments, code=harness.DONE, plain_code=0, **options):
        """Profiles `command`, and checks the exit code and that the program prints what it does unprofiled."""
        plain = run_plain(command, plain_code, **options)
        profiled = harness.warpgauge_json(*arguments, "--", *command, **options)
        self.assert_exit(profiled, code)
        self.assert_same_output(profiled, plain)
        return profiled

    def assert_rounds(self, profiled, expected, any_order=False):
        actual = [rounds_of(launch) for launch in profiled.launches]
        if any_order:
            actual, expected = sorted(actual, key=str), sorted(expected, key=str)
        if actual != expected:
            self.fail(f"FFMAs a thread, by launch: {actual}, expected {expected}")

    def check_every_launch(self, command, expected, *arguments, any_order=False, **options):
        profiled = self.profile(command, *TWO_PASSES, "--all-launches", *arguments, **options)
        self.assert_rounds(profiled, expected, any_order)
        return profiled

    def assert_durations_match_repeats(self, profiled):
        for launch in profiled.launches:
            fastest = min(launch["timing"]["repeats_ns"])
            self.assert_close(launch["metrics"]["duration"], fastest, 0.25, f"the duration of {launch['kernel']}")

    def assert_noted(self, launch, text):
        self.assertIn(text, " ".join(launch["notes"]))

    def assert_advises_application_replay(self, launch, reason):
        self.assertEqual(launch["status"], "skipped")
        self.assertIn(reason, launch["problem"])
        self.assertIn("--replay-mode application", launch["problem"])
