#!/usr/bin/env python3
"""Runs the GPU tests: most side by side, then those marked `alone` one at a time.

Exits 0 if they pass, 1 if not, and 77 if all were skipped. WARPGAUGE_BUILD names the build folder (default: build/).
"""

import argparse
import concurrent.futures
import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import threading
import time
import traceback
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SKIPPED = 77
WIDTH = 220
# Side by side, every launch of every run waits for its turn at the counters: about 5 s a launch among six tests.
QUEUED = {"WARPGAUGE_TEST_TIMEOUT": "150"}


def why_no_gpu():
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        return "no NVIDIA driver"
    major, capability_major = ctypes.c_int(), 75
    if driver.cuInit(0) != 0 or driver.cuDeviceGetAttribute(ctypes.byref(major), capability_major, 0) != 0:
        return "no GPU"
    return "the test programs need compute capability 9.0" if major.value < 9 else None


def tests_in(suite):
    for item in suite:
        yield from tests_in(item) if isinstance(item, unittest.TestSuite) else [item]


def has_mark(test, mark):
    return hasattr(test, mark) or hasattr(getattr(test, test.id().rpartition(".")[2]), mark)


def is_alone(test):
    return has_mark(test, "alone")


def group_into_jobs(tests):
    """One job a test, but one a class where setUpClass makes a run for its tests to share."""
    jobs = {}
    for test in tests:
        jobs.setdefault(type(test) if "setUpClass" in vars(type(test)) else test.id(), []).append(test)
    return list(jobs.values())


class LineResult(unittest.TestResult):
    """In a worker: prints each outcome as a line of JSON."""

    def __init__(self, history):
        super().__init__()
        self._history = history
        self._logged = 0
        self._clock = time.monotonic()

    def _emit(self, test, outcome, lines=(), detail=""):
        runs, self._logged = self._history[self._logged :], len(self._history)
        started, self._clock = self._clock, time.monotonic()
        # A shared run is described once, by the first of its tests.
        described = runs[-1].summary() if runs and outcome == "FAIL" else []
        result = {"name": test.id(), "outcome": outcome, "seconds": self._clock - started}
        result |= {"lines": [*lines, *described], "log": detail + "".join(run.transcript() for run in runs)}
        print(json.dumps(result), flush=True)

    def addSuccess(self, test):
        self._emit(test, "ok")

    def addSkip(self, test, reason):
        self._emit(test, "skip", [reason])

    def addFailure(self, test, err):
        kind, error, trace = err
        frames = [frame for frame in traceback.extract_tb(trace) if Path(frame.filename).name.startswith("test_")]
        place = f"line {frames[-1].lineno}: " if frames else ""
        label = "" if kind is AssertionError else f"{kind.__name__}: "
        first_line = str(error).partition("\n")[0]
        self._emit(test, "FAIL", [place + label + first_line], "".join(traceback.format_exception(error)))

    addError = addFailure

    # A test with a failed part gets no outcome of its own.
    def addSubTest(self, test, subtest, err):
        if err is not None:
            self.addFailure(subtest, err)


def work(names):
    # Unwinding ends the commands that the test has started.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # A shell starts background jobs with SIGINT ignored, which those commands would inherit.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    import harness

    with contextlib.suppress(KeyboardInterrupt):
        unittest.defaultTestLoader.loadTestsFromNames(names).run(LineResult(harness.history))


class Runner:
    def __init__(self, options, log):
        self._options = options
        self._log = log
        self._lock = threading.Lock()
        self._started = time.monotonic()
        self.counts = dict.fromkeys(["ok", "FAIL", "skip", "not run"], 0)

    def elapsed(self):
        return time.monotonic() - self._started

    def _show(self, name, outcome, seconds=0.0, lines=(), log=""):
        with self._lock:
            self.counts[outcome] += 1
            print(
                f"{outcome:7} {seconds:5.1f} s  {name}",
                *(f"    {line[:WIDTH]}" for line in lines),
                sep="\n",
                flush=True,
            )
            print(f"===== {outcome} {name}\n{log}", file=self._log, flush=True)

    def run_job(self, tests):
        names = [test.id() for test in tests]
        timeout = min(getattr(tests[0], "most_seconds", self._options.timeout), self._options.deadline - self.elapsed())
        if timeout <= 0:
            self._show(names[0] if len(names) == 1 else names[0].rpartition(".")[0], "not run")
            return
        started = time.monotonic()
        command = [sys.executable, __file__, "--worker", *names]
        env = os.environ if is_alone(tests[0]) else QUEUED | dict(os.environ)
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, env=env) as worker:
            try:
                stdout, stderr = worker.communicate(timeout=timeout)
                trouble = worker.returncode and f"the worker exited with {worker.returncode}"
            except subprocess.TimeoutExpired:
                worker.terminate()
                stdout, stderr = worker.communicate()
                trouble = f"stopped after {timeout:.0f} s"
        results = [json.loads(line) for line in stdout.splitlines()]
        for result in results:
            self._show(**result)
        if trouble or not results:
            lines = [trouble or "the worker reported nothing", *stderr.splitlines()[-5:]]
            self._show(names[min(len(results), len(names) - 1)], "FAIL", time.monotonic() - started, lines, stderr)


def parse_options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="run the tests whose full names contain any of these")
    parser.add_argument("-x", "--exclude", action="append", default=[], help="leave out tests whose names contain this")
    parser.add_argument(
        "--smoke", action="store_true", help="only those that use every collector once, within a minute"
    )
    parser.add_argument("--part", choices=["shared", "alone"], help="only those that share the GPU, or the others")
    parser.add_argument("-j", "--jobs", type=int, default=min(8, os.cpu_count() or 1))
    parser.add_argument("--log", default=os.devnull, help="the file for every command's full output")
    parser.add_argument("--timeout", type=float, default=210, help="seconds for one test")
    parser.add_argument("--deadline", type=float, default=float("inf"), help="seconds for the whole run")
    parser.add_argument("--list", action="store_true", help="only name the chosen tests")
    parser.add_argument("--worker", action="store_true", help=argparse.SUPPRESS)
    return parser.parse_intermixed_args()


def choose_tests(options):
    loader = unittest.TestLoader()
    tests = list(tests_in(loader.discover(str(HERE))))
    if loader.errors:
        sys.exit(loader.errors[0])
    return [
        test
        for test in tests
        if any(part in test.id() for part in options.names or [""])
        and not any(part in test.id() for part in options.exclude)
        and (has_mark(test, "smoke") or not options.smoke)
        and options.part in (None, "alone" if is_alone(test) else "shared")
    ]


def main():
    sys.path.insert(0, str(HERE.parent / "support"))
    options = parse_options()
    if options.worker:
        return work(options.names)
    tests = choose_tests(options)
    if not tests:
        return "no test matches"
    if options.list:
        print(*(test.id() + (" (alone)" if is_alone(test) else "") for test in tests), sep="\n")
        return 0
    if reason := why_no_gpu():
        print(f"skipped {len(tests)} GPU tests: {reason}")
        return SKIPPED

    jobs = group_into_jobs(tests)
    # These take longest, so they go first.
    jobs.sort(
        key=lambda job: (
            not job[0].id().startswith(("test_frameworks.", "test_packages.", "test_triage.", "test_python."))
        )
    )
    with open(options.log, "w") as log:
        runner = Runner(options, log)
        with concurrent.futures.ThreadPoolExecutor(options.jobs) as pool:
            list(pool.map(runner.run_job, [job for job in jobs if not is_alone(job[0])]))
        for job in jobs:
            if is_alone(job[0]):
                runner.run_job(job)
    counts = runner.counts
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items() if count), f"in {runner.elapsed():.0f} s")
    return 1 if counts["FAIL"] or counts["not run"] else 0 if counts["ok"] else SKIPPED


if __name__ == "__main__":
    sys.exit(main())
