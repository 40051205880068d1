"""Runs warpgauge and other programs as a user would, and keeps what they printed for a failure's message."""

import contextlib
import dataclasses
import functools
import json
import os
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("WARPGAUGE_BUILD", ROOT / "build")).resolve()
WARPGAUGE = BUILD / "bin" / "warpgauge"
DEFAULT_TIMEOUT = int(os.environ.get("WARPGAUGE_TEST_TIMEOUT", "40"))

DONE, VIOLATION, BAD_USAGE, NOT_MEASURED, PROGRAM_FAILED = range(5)

history = []  # every Run of this process, oldest first


def shorten(text, longest):
    text = text.rstrip()
    return text if longest is None or len(text) <= longest else f"{text[: longest // 2]}\n...\n{text[-longest // 2 :]}"


@dataclasses.dataclass
class Run:
    """A finished command. `code` is negative if a signal ended it."""

    command: list
    code: int
    stdout: str
    stderr: str
    seconds: float
    log: str | None = None  # what it wrote to --log-file

    @functools.cached_property
    def report(self):
        """The JSON report, from the log file if there was one."""
        text = self.stdout if self.log is None else self.log
        try:
            return json.loads(text)
        except ValueError:
            raise AssertionError(f"no JSON report, but {text[:80]!r}") from None

    @property
    def launches(self):
        return self.report["launches"]

    def problems(self):
        """The report's distinct problems, its launches' first; none if there is no report."""
        try:
            found = [launch.get("problem") for launch in self.launches] + self.report.get("problems", [])
        except (AssertionError, KeyError, TypeError):
            return []
        return list(dict.fromkeys(str(problem) for problem in found if problem))

    def summary(self):
        """At most five lines on how it went."""
        problems = [f"problem: {problem}" for problem in self.problems()[:2]]
        tail = [f"stderr: {line}" for line in self.stderr.splitlines() if line.strip()][len(problems) - 4 :]
        return [f"{Path(self.command[0]).name} exited with {self.code} after {self.seconds:.1f} s", *problems, *tail]

    def transcript(self, longest=None):
        """The command and its output. With `longest`, a stream of more characters loses its middle."""
        streams = {"stdout": self.stdout, "stderr": self.stderr, "log file": self.log}
        head = f"$ {shlex.join(self.command)}\nexit {self.code} after {self.seconds:.2f} s\n"
        head += "".join(f"problem: {problem}\n" for problem in self.problems())
        return head + "".join(f"--- {name}\n{shorten(text, longest)}\n" for name, text in streams.items() if text)


class Process:
    """A running command, in a process group of its own that ends with the `with` block."""

    patience = 1  # multiplies every time limit

    def around_start(self):
        """A test runner may replace this, to delay commands."""
        return contextlib.nullcontext()

    def __init__(self, command, env=None, cwd=None, log_file=None):
        self.command = [str(word) for word in command]
        self._log_file = log_file
        self._run = None
        # Files, because a pipe stays open for as long as any descendant lives.
        self._folder = tempfile.TemporaryDirectory(prefix="warpgauge-test-")
        with (
            open(self._path("stdout"), "wb") as stdout,
            open(self._path("stderr"), "wb") as stderr,
            self.around_start(),
        ):
            self._started = time.monotonic()
            self._child = subprocess.Popen(
                self.command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env={**os.environ, **(env or {})},
                cwd=cwd,
                start_new_session=True,
            )

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.signal_group(signal.SIGKILL)
        self._child.wait()
        self._record()
        self._folder.cleanup()

    def _path(self, stream):
        return Path(self._folder.name, stream)

    def _read(self, stream):
        return self._path(stream).read_text(errors="replace")

    def _record(self):
        if self._run is None:
            seconds = time.monotonic() - self._started
            self._run = Run(self.command, self._child.returncode, self._read("stdout"), self._read("stderr"), seconds)
            if self._log_file is not None:
                self._run.log = self._log_file.read_text() if self._log_file.exists() else ""
            history.append(self._run)
        return self._run

    def has_ended(self):
        return self._child.poll() is not None

    def signal_group(self, number):
        """Signals the command and its descendants, as a terminal does."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self._child.pid, number)

    def wait_for_output(self, text, timeout=DEFAULT_TIMEOUT):
        deadline = time.monotonic() + timeout * self.patience
        while True:
            over = self.has_ended() or time.monotonic() > deadline
            if text in self._read("stdout"):
                return
            if over:
                raise AssertionError(f"it never printed {text!r}")
            time.sleep(0.02)

    def finish(self, timeout=DEFAULT_TIMEOUT):
        try:
            self._child.wait(timeout * self.patience)
        except subprocess.TimeoutExpired:
            raise AssertionError(f"still running after {timeout * self.patience} s") from None
        return self._record()


def wait_until(condition, seconds=DEFAULT_TIMEOUT):
    """False if the time ran out."""
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.01)
    return condition()


def run(*command, timeout=DEFAULT_TIMEOUT, **options):
    with Process(command, **options) as process:
        return process.finish(timeout)


def warpgauge(*arguments, **options):
    return run(WARPGAUGE, *arguments, **options)


@contextlib.contextmanager
def start_json(*arguments, **options):
    """Starts warpgauge with its JSON report going to a file, which leaves stdout to the profiled program."""
    at = arguments.index("--") if "--" in arguments else len(arguments)
    with tempfile.TemporaryDirectory(prefix="warpgauge-test-") as folder:
        log_file = Path(folder, "report.json")
        command = [WARPGAUGE, *arguments[:at], "--format", "json", "--log-file", log_file, *arguments[at:]]
        with Process(command, log_file=log_file, **options) as process:
            yield process


def warpgauge_json(*arguments, timeout=DEFAULT_TIMEOUT, **options):
    with start_json(*arguments, **options) as process:
        return process.finish(timeout)


class TestCase(unittest.TestCase):
    def temporary_folder(self):
        folder = tempfile.TemporaryDirectory(prefix="warpgauge-test-")
        self.addCleanup(folder.cleanup)
        return Path(folder.name)

    def assert_exit(self, finished, code):
        if finished.code != code:
            self.fail(f"exit code {finished.code}, expected {code}")

    def assert_close(self, actual, expected, tolerance, what="value"):
        if actual is None or abs(actual - expected) > tolerance * abs(expected):
            self.fail(f"{what} is {actual}, expected {expected:g} within {tolerance:.1%}")
