"""Running the real collector on the stand-in for the driver and CUPTI. Its counters read what the kernel loaded."""

import concurrent.futures
import os
import sys
import unittest
import uuid
from pathlib import Path

import harness
from cli_case import FAKE_DRIVER, CliTest, needs_toolkit

# With a sanitizer, the collector and the programs come from a build of their own.
PROGRAMS = Path(os.environ.get("WARPGAUGE_COLLECTOR_BUILD", harness.BUILD)).resolve() / "tests" / "stand_in"
INSIDE = {
    "LD_LIBRARY_PATH": PROGRAMS / "driver",
    "WARPGAUGE_CUPTI": PROGRAMS / "driver" / "libcuda.so.1",
    # The sanitizers guess the size of a loaded library's thread-local storage from its address, and sometimes wrongly.
    "TSAN_OPTIONS": "halt_on_error=1 report_thread_leaks=0 atexit_sleep_ms=0 intercept_tls_get_addr=0",
    "ASAN_OPTIONS": "detect_leaks=0 intercept_tls_get_addr=0",  # the collector is never destroyed
}
OUTSIDE = FAKE_DRIVER | {
    "WARPGAUGE_CUPTI": FAKE_DRIVER["LD_LIBRARY_PATH"] + "/libcuda.so.1",
    "XDG_CACHE_HOME": "/dev/null",
}
LIBRARIES = f"{PROGRAMS}/driver:{PROGRAMS.parents[1]}/lib"  # for programs that use libwarpgauge.so
COLLECTOR = PROGRAMS.parents[1] / "lib" / "warpgauge" / "libwarpgauge_inject.so"
INJECTED = {"CUDA_INJECTION64_PATH": COLLECTOR, "NVTX_INJECTION64_PATH": COLLECTOR}
COUNTERS = ["stand_in__a.sum", "stand_in__b.sum"]
INSTRUCTIONS = "smsp__sass_inst_executed"
EVERY_LAUNCH = ("--all-launches", "--metrics", ",".join([*COUNTERS, INSTRUCTIONS]))
PYTHON_PRELUDE = """
import ctypes, sys, threading, time
from ctypes import byref, c_size_t, c_uint64, c_void_p
driver = ctypes.CDLL("libcuda.so.1")
cubin = open(sys.argv[1] + "/kernels.cubin", "rb").read()
context, cell = c_void_p(), c_uint64()
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(byref(context), 0)
driver.cuCtxPushCurrent_v2(context)
driver.cuMemAlloc_v2(byref(cell), c_size_t(8))
driver.cuMemcpyHtoD_v2(cell, byref(c_uint64(10)), c_size_t(8))
def load():
    module, kernel = c_void_p(), c_void_p()
    driver.cuModuleLoadData(byref(module), cubin)
    driver.cuModuleGetFunction(byref(kernel), module, b"increment")
    return kernel
rest = (1, 1, 1, 2, 1, 1, 0, None, (c_void_p * 1)(ctypes.addressof(cell)), None)
def launch(kernel):
    driver.cuLaunchKernel(kernel, *rest)
"""


def loaded(launch):
    """What all of a launch's passes saw; or its status, if it lacks a value."""
    values = {launch["metrics"].get(name) for name in (*COUNTERS, INSTRUCTIONS)}
    return launch["status"] if None in values else values.pop() if len(values) == 1 else values


def codes(report):
    return [problem["code"] for part in (report, *report["launches"]) for problem in part["problem_details"]]


def mostly_waits(test):
    """Marks a test that sleeps for most of its time, so that it runs beside the others."""
    test.mostly_waits = True
    return test


class OverlappingSuite(unittest.TestSuite):
    """Runs each marked test on a thread of its own, and meanwhile the rest one by one."""

    def run(self, result, debug=False):
        waiting = [test for test in self if hasattr(getattr(test, test.id().rpartition(".")[2]), "mostly_waits")]
        with concurrent.futures.ThreadPoolExecutor(len(waiting) + 1) as pool:
            # A result is not thread-safe, so each has its own.
            outcomes = pool.map(lambda test: test.run(unittest.TestResult()), waiting)
            unittest.TestSuite(test for test in self if test not in waiting).run(result, debug)
            for outcome in outcomes:
                result.testsRun += outcome.testsRun
                result.failures += outcome.failures
                result.errors += outcome.errors
                result.skipped += outcome.skipped
        return result


def overlap_waits(_loader, classes, _pattern):
    """For a module's `load_tests`."""
    return OverlappingSuite(test for tests in classes for test in tests)


@needs_toolkit
class StandInTest(CliTest):
    # nvdisasm takes 0.5 s to start, which is most of a run, so it is hidden from the tests that read no SASS.
    reads_sass = False
    sanitizer = "/dev/null"  # the library of the Compute Sanitizer API; this one counts as missing

    def command(self, name, *arguments, injected=True, **settings):
        variables = INSIDE | (INJECTED if injected else {}) | {"STAND_IN_DEVICE": self.device} | settings
        return ["env", *(f"{key}={value}" for key, value in variables.items()), PROGRAMS / name, *arguments]

    def setUp(self):
        self.folder = self.temporary_folder()
        self.devices = []
        self.addCleanup(self.remove_locks)

    @property
    def device(self):
        self.devices.append(uuid.uuid4().hex[:16])
        return self.devices[-1]

    def remove_locks(self):
        for device in self.devices:
            for lock in Path("/tmp").glob(f"warpgauge-GPU-{uuid.UUID(bytes=device.encode())}.lock*"):
                lock.unlink()

    def run_on(self, scenario, *arguments, **settings):
        env = OUTSIDE if self.reads_sass else OUTSIDE | {"WARPGAUGE_TOOL_DIR": str(self.folder)}
        env = env | {"WARPGAUGE_SANITIZER": str(self.sanitizer)}
        return harness.warpgauge_json(
            *arguments, "--", *self.command("scenarios", *scenario.split(), **settings), env=env
        )

    def profile(self, scenario, *arguments, code=harness.DONE, **settings):
        with harness.Process(self.command("scenarios", *scenario.split(), injected=False)) as unprofiled:
            profiled = self.run_on(scenario, *arguments, **settings)
            plain = unprofiled.finish()
        self.assertEqual((profiled.code, profiled.stdout), (code, plain.stdout), profiled.stderr)
        return profiled

    def seen(self, scenario, *arguments, **options):
        return [loaded(launch) for launch in self.profile(scenario, *EVERY_LAUNCH, *arguments, **options).launches]


@unittest.skipUnless(PROGRAMS.is_relative_to(harness.BUILD), "Python has no sanitizer")
class PythonTest(StandInTest):
    interpreter = sys.executable

    def python(self, source, *options, before=""):
        program = self.folder / "main.py"
        program.write_text(before + PYTHON_PRELUDE + source)
        command = self.command(self.interpreter, program, PROGRAMS, injected=False)
        env = OUTSIDE | {"WARPGAUGE_SANITIZER": str(self.sanitizer)}
        return harness.warpgauge_json(*options, "--", *command, env=env, timeout=20)
