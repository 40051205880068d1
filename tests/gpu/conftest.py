"""Runs the GPU tests under pytest, and side by side under pytest-xdist. scripts/test-gpu is the entry point."""

import ctypes
import functools
import os
import signal
import tempfile

import harness
import pytest
import side_by_side

ALL_SKIPPED = 77  # the exit code by which CTest knows
MOST_WORKERS = 14
MOST_SHOWN = 4000  # characters of each stream, in the report of a failure
SETUP_RUNS = pytest.StashKey[list]()


@functools.cache
def why_no_gpu():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "no NVIDIA driver"
    major, capability_major = ctypes.c_int(), 75
    if driver.cuInit(0) != 0 or driver.cuDeviceGetAttribute(ctypes.byref(major), capability_major, 0) != 0:
        return "no GPU"
    return "the test programs need compute capability 9.0" if major.value < 9 else None


def is_worker(config):
    return hasattr(config, "workerinput")


def pytest_addoption(parser):
    parser.addoption("--part", choices=["shared", "alone"], help="only the tests that share the GPU, or the others")
    parser.addoption("--transcripts", metavar="FILE", help="append the full output of every command to this file")


def pytest_configure(config):
    # Unwinding ends the commands that a test has started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A shell starts background jobs with SIGINT ignored, which those commands would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if is_worker(config):
        harness.Process.around_start = side_by_side.start_when_counters_are_free
        # The driver serves one process at a time, so all commands are slower among others.
        harness.Process.patience = 3
    else:
        folder = tempfile.TemporaryDirectory(prefix="warpgauge-test-")
        config.add_cleanup(folder.cleanup)
        os.environ[side_by_side.FOLDER_VARIABLE] = folder.name


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    return 0 if why_no_gpu() else min(MOST_WORKERS, os.cpu_count() or 1)


def group_of(item):
    """The tests of a group run in one worker: those that share what setUpClass made, or that must not overlap."""
    if item.get_closest_marker("many_launches"):
        return "many_launches"
    return item.cls.__name__ if item.cls and "setUpClass" in vars(item.cls) else None


@pytest.hookimpl(tryfirst=True)  # before pytest-xdist reads the groups
def pytest_collection_modifyitems(config, items):
    chosen, left_out = [], []
    for item in items:
        part = "alone" if item.get_closest_marker("alone") else "shared"
        (chosen if config.option.part in (None, part) else left_out).append(item)
        if reason := why_no_gpu():
            item.add_marker(pytest.mark.skip(reason))
        elif is_worker(config) and part == "alone":
            item.add_marker(pytest.mark.skip("it needs the GPU to itself; run it without -n"))
        elif is_worker(config) and (group := group_of(item)):
            item.add_marker(pytest.mark.xdist_group(group))
    config.hook.pytest_deselected(items=left_out)
    items[:] = sorted(chosen, key=lambda item: not item.get_closest_marker("starts_early"))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item, call):
    """Adds to a failure the commands that the test ran, after those that its class ran for all of its tests."""
    report = (yield).get_result()
    runs, harness.history[:] = harness.history[:], []
    if runs and item.config.option.transcripts:
        with open(item.config.option.transcripts, "a") as file:
            file.write(f"===== {report.outcome} {item.nodeid}\n" + "".join(run.transcript() for run in runs))
    setup_runs = item.parent.stash.setdefault(SETUP_RUNS, [])
    if report.failed and setup_runs + runs:
        report.sections.append(("commands", "".join(run.transcript(MOST_SHOWN) for run in setup_runs + runs)))
    if call.when == "setup":
        setup_runs += runs


def pytest_sessionfinish(session, exitstatus):
    if exitstatus == pytest.ExitCode.OK and why_no_gpu() and not session.config.option.collectonly:
        session.exitstatus = ALL_SKIPPED
