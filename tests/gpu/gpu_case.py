"""What the GPU tests share. Their programs make a launch's FFMA count tell which memory it saw: see cells.cuh."""

import functools
import importlib.util
import re
import sys
import unittest
from pathlib import Path

import harness
import our_wheel
import pytest
from side_by_side import once

FFMA = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum"
CELLS = 1024
ONLY_FFMA = ("--metrics", FFMA)
EVERY_FFMA = (*ONLY_FFMA, "--all-launches")
# Two passes, so that something has to be restored, or the program run again, between them.
TWO_PASSES = ("--metrics", f"{FFMA},smsp__inst_executed.sum")
# What makes a Range Profiler end early, after which CUPTI's instruction counts can upset the next one.
ONE_PASS_AND_SASS = ("--metrics", "duration,smsp__sass_inst_executed")
FULL = ("--set", "full")
PYTHON_TIMEOUT = max(100, harness.DEFAULT_TIMEOUT)
TORCHRUN = (sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1")
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo"}
PAIR_KERNELS = harness.BUILD / "lib" / "warpgauge" / "warpgauge-kernels"

# pytest.ini says what these mean.
alone = pytest.mark.alone
smoke = pytest.mark.smoke
many_launches = pytest.mark.many_launches
starts_early = pytest.mark.starts_early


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


def unwrapped(text):
    """A report's lines break where the terminal's width has them."""
    return " ".join(text.split())


def findings_of(launch):
    return {finding["rule"]: finding for finding in launch["findings"]}


def warnings_of(launch):
    return [finding["rule"] for finding in launch["findings"] if finding["severity"] != "info"]


def launches_on_gh100(*arguments):
    profiled = harness.warpgauge_json(*arguments, timeout=PYTHON_TIMEOUT)
    if profiled.report["device"]["chip"] != "GH100":
        raise unittest.SkipTest("the kernels are sized for GH100")
    return profiled.launches


def installed_wheel():
    """The environment in which Python finds the wheel of dist/."""
    return once("wheel", our_wheel.install)


def profile_of_all_pairs():
    """The run, and the capture that it saved."""

    def profile(folder):
        return harness.warpgauge_json("-o", folder / "all.wgcap", "--", PAIR_KERNELS, "all"), folder / "all.wgcap"

    return once("all pairs", profile)


def run_plain(command, code=0, **options):
    plain = harness.run(*command, **options)
    if plain.code != code or not plain.stdout:
        raise AssertionError(f"the test's own program fails without the profiler (exit code {plain.code})")
    return plain


def plain_output(command, code=0, **options):
    """As run_plain, but the tests share one run of each command."""
    key = ([str(word) for word in command], code, options.get("env"), options.get("cwd"))
    return once(key, lambda _: run_plain(command, code, **options))


class GpuTest(harness.TestCase):
    def assert_same_output(self, profiled, plain):
        if profiled.stdout == plain.stdout:
            return
        pairs = zip([*profiled.stdout.splitlines(), None], [*plain.stdout.splitlines(), None], strict=False)
        got, expected = next((pair for pair in pairs if pair[0] != pair[1]), (profiled.stdout, plain.stdout))
        self.fail(f"the program printed {got!r}, but {expected!r} without the profiler")

    def profile(self, command, *arguments, code=harness.DONE, plain_code=0, **options):
        """Profiles `command`, and checks the exit code and that the program prints what it does unprofiled."""
        plain = plain_output(command, plain_code, **options)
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
