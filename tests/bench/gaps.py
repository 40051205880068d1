"""The benchmark's rows for the spans that `triage` ranks in launch-bound programs, against their unprofiled times.

A shared host's speed changes from one second to the next. So three processes take turns at the same steps: one is
unprofiled, one has a warm-up outside its selected range, and one has all its steps selected.
"""

import contextlib
import itertools
import json
import os
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

PROGRAMS = {
    "PyTorch": ("decode", "cnn", "elementwise", "training", "compiled", "transformer", "sampling", "messages"),
    "CuPy": ("elementwise", "jacobi"),
    "JAX": ("loop", "eager"),
}
TITLES = ("after a warm-up", "without a warm-up")
ROUNDS = 9
SECONDS_FOR_LAST_REPLAYS = 4
MOST_ERROR = 0.1


@contextlib.contextmanager
def started(bench: Any, *prefix: str | Path) -> Iterator[subprocess.Popen[str]]:
    command = [*prefix, sys.executable, Path(__file__).with_name("launch_bound.py")]
    env = {**os.environ, "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=env) as process:
        watchdog = threading.Timer(bench.options.timeout, process.kill)
        watchdog.daemon = True
        watchdog.start()
        yield process
    watchdog.cancel()


def ask(process: subprocess.Popen[str], *words: str) -> int:
    assert process.stdin is not None and process.stdout is not None
    print(*words, file=process.stdin, flush=True)
    if not (answer := process.stdout.readline()):
        raise OSError(f"launch_bound.py has ended at '{' '.join(words)}'")
    return int(answer)


def span_in(bench: Any, capture: Path, name: str) -> float:
    command = [bench.warpgauge, "triage", capture, "--nvtx-include", name, "--format", "json"]
    totals = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["totals"]
    return float(totals["busy_ns"] + totals["idle_ns"])


def take_turns(bench: Any, framework: str, captures: list[Path]) -> dict[str, list[list[int]]]:
    """Returns each program's times, unprofiled and in the two selected ranges, and leaves the two captures."""
    triage = (bench.warpgauge, "triage", "--nvtx-include", "step", "--log-file", os.devnull, "-f", "-o")
    times: dict[str, list[list[int]]] = {program: [[], [], []] for program in PROGRAMS[framework]}
    with (
        started(bench) as plain,
        started(bench, *triage, captures[0], "--") as warm,
        started(bench, *triage, captures[1], "--") as cold,
        ThreadPoolExecutor() as pool,
    ):
        # First they load, compile and measure their kernels, side by side.
        def prepare(process: subprocess.Popen[str], *outers: str) -> None:
            for program, outer in itertools.product(PROGRAMS[framework], outers):
                ask(process, framework, program, outer, "first")

        roles = ((plain, "other"), (warm, "other", "step"), (cold, "step"))
        for prepared in [pool.submit(prepare, *role) for role in roles]:
            prepared.result()
        time.sleep(SECONDS_FOR_LAST_REPLAYS)
        for program in PROGRAMS[framework]:
            for number in range(ROUNDS):
                name = f"{program}-{number}"
                ask(warm, framework, program, "other", f"before-{name}")
                for role, process, outer in ((1, warm, "step"), (0, plain, "other"), (2, cold, "step")):
                    times[program][role].append(ask(process, framework, program, outer, name))
    return times


def rows(bench: Any) -> Iterator[tuple[str, str, str, str, str, bool]]:
    for framework in PROGRAMS:
        captures = [(bench.options.keep or bench.folder) / f"{framework}-{name}.wgcap" for name in ("warm", "cold")]
        for program, (times, *slowed) in take_turns(bench, framework, captures).items():
            usual = statistics.median(times)
            unprofiled = f"{usual / 1e6:.1f} ms ({min(times) / usual - 1:+.0%} to {max(times) / usual - 1:+.0%})"
            for capture, title, observed in zip(captures, TITLES, slowed, strict=True):
                with ThreadPoolExecutor(os.cpu_count()) as pool:
                    rounds = [pool.submit(span_in, bench, capture, f"{program}-{i}") for i in range(ROUNDS)]
                spans = [span.result() for span in rounds]
                span = statistics.median(spans)
                result = f"{span / usual - 1:+.0%} ({min(spans) / usual - 1:+.0%} to {max(spans) / usual - 1:+.0%})"
                ours = f"{span / 1e6:.1f} ms, of {statistics.median(observed) / 1e6:.1f} ms with the overhead"
                met = abs(span / usual - 1) <= MOST_ERROR
                yield f"{framework}, {program}, {title}", unprofiled, ours, result, "10%", met
