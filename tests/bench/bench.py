"""Times whole processes under warpgauge and under CUPTI's own kernel replay (baseline.cpp), side by side.

The baseline does not evict L2 and prints no report; warpgauge does both. Exits 1 if a command fails or the two
disagree on a counter that repeats exactly. A missed target is shown in the table, and is no failure.
"""

import argparse
import dataclasses
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

import capsules
import gaps
import whole_programs

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
COUNTERS = (HERE / "counters.txt").read_text().split()
EXACT = re.compile(r"inst_executed(_op_\w+)?\.sum|ops_path_tensor|t_requests_|t_sectors_pipe_lsu_mem_global_op_ld")
SAME_COUNTERS = ["--metrics", ",".join(COUNTERS)]
SET_UP_KERNELS = "^(fill|link_nodes)$"
IDLE_LAUNCHES = 1_000_000


class BenchError(Exception):
    pass


@dataclasses.dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self):
        return f"{self.seconds:.2f} s"


def median(costs):
    return Cost(statistics.median(cost.seconds for cost in costs), statistics.median(cost.megabytes for cost in costs))


def row(scenario, reference, ours, result, target, met):
    verdict = "" if met is None else "met" if met else "missed"
    print(f"| {scenario} | {reference} | {ours} | {result} | {target} | {verdict} |", flush=True)


def ask_gpu(field):
    command = ["nvidia-smi", "--id=0", f"--query-gpu={field}", "--format=csv,noheader,nounits"]
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()
    except (OSError, subprocess.CalledProcessError):
        sys.exit("The benchmark needs an NVIDIA GPU, and nvidia-smi finds none.")


def cupti_search_path():
    """CUPTI opens its companion libraries by bare name."""
    nvcc = Path(shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc").resolve()
    folders = [nvcc.parents[1] / folder for folder in ("extras/CUPTI/lib64", "lib64", "lib")]
    return os.pathsep.join(filter(None, [*map(str, folders), os.environ.get("LD_LIBRARY_PATH")]))


class Bench:
    def __init__(self, options, folder):
        self.options = options
        self.folder = folder
        self.warpgauge = options.build / "bin/warpgauge"
        self.workloads = options.build / "tests/gpu/workloads"
        self.agreeing = 0

    def run(self, command, env=None, code=0):
        env = {**os.environ, "XDG_CACHE_HOME": str(self.folder), **(env or {})}
        with open(self.folder / "stdout", "wb") as stdout, open(self.folder / "stderr", "wb") as stderr:
            started = time.perf_counter()
            child = subprocess.Popen(command, stdout=stdout, stderr=stderr, env=env)
        watchdog = threading.Timer(self.options.timeout, child.kill)
        watchdog.daemon = True
        watchdog.start()
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - started
        watchdog.cancel()
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode != code:
            tail = " ".join((self.folder / "stderr").read_text(errors="replace").splitlines()[-3:])
            raise BenchError(f"{Path(command[0]).name} exited with {child.returncode}: {tail[:400]}")
        return Cost(seconds, usage.ru_maxrss / 1024)

    def read(self, stream):
        return (self.folder / stream).read_text(errors="replace")

    def keep(self, name):
        return ["-f", "-o", self.options.keep / name] if self.options.keep else []

    def medians(self, *commands):
        """Takes turns, so that a drift in the machine's speed falls on all alike."""
        rounds = [[self.run(command) for command in commands] for _ in range(self.options.repeats)]
        return [median(costs) for costs in zip(*rounds, strict=True)]

    def capsule(self):
        for cells in capsules.rows(self):
            row(*cells)

    def gaps(self):
        for cells in gaps.rows(self):
            row(*cells)

    def program(self, workload):
        return [self.options.build / "tests/bench/clean"] if workload == ["clean"] else [self.workloads, *workload]

    def profile(self, arguments, workload):
        return [self.warpgauge, *arguments, "--", *self.program(workload)]

    def run_baseline(self, kernels, count, workload):
        env = {
            "CUDA_INJECTION64_PATH": str(self.options.build / "tests/bench/baseline.so"),
            "LD_LIBRARY_PATH": cupti_search_path(),
            "BASELINE_COUNTERS": str(HERE / "counters.txt"),
            "BASELINE_KERNELS": kernels,
            "BASELINE_COUNT": str(count),
            "BASELINE_OUTPUT": str(self.folder / "baseline"),
        }
        (self.folder / "baseline").write_text("")
        cost = self.run(self.program(workload), env)
        if (measured := len(self.baseline_launches())) != count:
            raise BenchError(f"the baseline measured {measured} launches of {count}")
        return cost

    def baseline_launches(self):
        lines = [line.split() for line in (self.folder / "baseline").read_text().splitlines()]
        return [(kernel, dict(zip(COUNTERS, map(float, values), strict=True))) for kernel, *values in lines]

    def check_agreement(self, capture):
        self.run([self.warpgauge, "report", "--format", "json", capture])
        ours, theirs = json.loads((self.folder / "stdout").read_text())["launches"], self.baseline_launches()
        if [launch["mangled"] for launch in ours] != [kernel for kernel, _ in theirs]:
            raise BenchError("warpgauge and the baseline measured different launches")
        for launch, (_, values) in zip(ours, theirs, strict=True):
            for counter in filter(EXACT.search, COUNTERS):
                if (value := launch["metrics"].get(counter)) != values[counter]:
                    raise BenchError(f"{counter} of {launch['name']} is {value}, but {values[counter]} in the baseline")
                self.agreeing += 1

    def race(self, title, arguments, workload, kernels, count, factor, slow=False, code=0, cached=True):
        """With `arguments`, warpgauge selects the `count` launches that the regex `kernels` does in the baseline."""
        # `check` chooses its own counters, so only the other runs can be compared.
        capture = self.folder / "race.wgcap" if SAME_COUNTERS[1] in arguments else None
        command = self.profile([*arguments, *(["-f", "-o", capture] if capture else [])], workload)
        baseline_repeats = self.options.slow_repeats if slow else self.options.repeats
        ours, theirs = [], []
        if cached and not slow:
            self.run(command, code=code)
        for repeat in range(max(self.options.repeats, baseline_repeats)):
            if not cached:
                shutil.rmtree(self.folder / "warpgauge", ignore_errors=True)
            if repeat < self.options.repeats:
                ours.append(self.run(command, code=code))
            if repeat < baseline_repeats and not self.options.no_baseline:
                theirs.append(self.run_baseline(kernels, count, workload))
        target = "no slower" if factor == 1 else f"{factor} times faster"
        if not theirs:
            row(title, "", median(ours), "", target, None)
            return
        ratio = median(theirs).seconds / median(ours).seconds
        row(title, median(theirs), median(ours), f"{ratio:.2f} times as fast", target, ratio >= factor)
        if capture:
            self.check_agreement(capture)

    def one(self):
        arguments = ["-k", "saxpy", "-c", "1", *SAME_COUNTERS]
        self.race("One kernel of `zoo`", arguments, ["zoo"], "saxpy", 1, factor=1)
        self.race("The same, with an empty cache", arguments, ["zoo"], "saxpy", 1, factor=1, cached=False)

    def full(self):
        plain, ours = self.medians(
            [self.workloads, "zoo"], self.profile(["--set", "full", "-k", "saxpy", "-c", "1"], ["zoo"])
        )
        extra = ours.seconds - plain.seconds
        row("One kernel, `--set full`", f"{plain} unprofiled", ours, f"{extra:.2f} s more", "1.2 s more", extra <= 1.2)

    def experiments(self):
        """The runner's own log times the experiments; the rest are whole processes."""
        programs = self.options.build / "tests" / "gpu"
        for title, kernel, program, target in (
            ("a kernel of 0.1 ms", "gemv0", [programs / "gemv"], None),
            ("a kernel of 10 to 20 ms", "naive_product", [self.options.build / "tests" / "bench" / "long"], 1.3),
        ):
            log = self.folder / f"{kernel}.log"
            command = [self.warpgauge, "-k", kernel, "-c", "1", "--addresses", "no", "--debug-log", log]
            without, ours = self.medians([*command, "--experiments", "no", *program], [*command, *program])
            met = target is None or ours.seconds <= target
            row(
                f"Default report, {title}",
                f"{without} without experiments",
                ours,
                "",
                f"{target} s" if target else "",
                met,
            )
            stamps = re.findall(
                r"(?m)^(\S+) (\d+)/\d+ (?:making \d+ experiment|the experiments are made)", log.read_text()
            )
            last = [float(time) for time, process in stamps if process == stamps[-1][1]]
            if target is None:
                row(
                    "Its experiments, once the runner is there",
                    "",
                    f"{last[-1] - last[0]:.2f} s",
                    "",
                    "0.2 s",
                    last[-1] - last[0] <= 0.2,
                )

    def addresses(self):
        programs = self.options.build / "tests" / "gpu"
        for kernel, program in (("gemv0", "gemv"), ("tile_both", "harmless_flaws")):
            command = [self.warpgauge, "-k", kernel, "-c", "1"]
            choices = (["--addresses", "no"], [], ["--counters", "no"])
            without, ours, alone = self.medians(*([*command, *choice, programs / program] for choice in choices))
            added = ours.seconds - without.seconds
            title = f"Default report of `{kernel}`"
            row(title, f"{without} without addresses", ours, f"{added:.2f} s more", "0.5 s", added <= 0.5)
            row("The same with `--counters no`", "", alone, "", "", None)

    def many(self):
        arguments = ["-k", "increment", "--all-launches", *SAME_COUNTERS]
        self.race("200 launches", arguments, ["many", "200"], "increment", 200, factor=6, slow=True)

    def resident(self):
        gib = round(0.75 * float(ask_gpu("memory.total")) / 1024)
        arguments = ["-k", "increment", "-c", "1", *SAME_COUNTERS]
        self.race(
            f"One launch, {gib} GiB in use", arguments, ["resident", str(gib)], "increment", 1, factor=30, slow=True
        )

    def check(self):
        arguments = ["check", "--exclude", SET_UP_KERNELS]
        self.race("`check` on 16 kernels", arguments, ["zoo"], "^(?!_Z4fill|_Z10link_nodes)", 16, factor=4, code=1)

    def clean(self):
        self.race("`check` on 200 clean kernels", ["check"], ["clean"], "clean", 200, factor=20, slow=True)

    def idle(self):
        workload = ["idle", str(IDLE_LAUNCHES)]
        # The cost of measuring one launch is the same with no idle launches, and is taken off.
        watching, done = (["-k", kernel, "-c", "1", "--metrics", COUNTERS[0]] for kernel in ("saxpy", "fill"))
        plain, plain_short, *profiled = self.medians(
            [self.workloads, *workload],
            [self.workloads, "idle", "0"],
            *(self.profile(arguments, load) for arguments in (watching, done) for load in (workload, ["idle", "0"])),
        )
        launching = plain.seconds - plain_short.seconds
        cases = [("that do not match", "1.5 us each", 1.5), ("after `-c` is reached", "none (under 0.2 us)", 0.2)]
        for (title, target, limit), ours, short in zip(cases, profiled[::2], profiled[1::2], strict=True):
            each = (ours.seconds - short.seconds - launching) / IDLE_LAUNCHES * 1e6
            row(
                f"1,000,000 launches {title}", f"{plain} unprofiled", ours, f"{each:.2f} us each", target, each <= limit
            )

    def report(self):
        capture = self.options.capture or self.folder / "thousand.wgcap"
        if not capture.exists():
            self.run(self.profile(["-k", "increment", "--all-launches", "-o", capture], ["many", "1000"]))
        small, large = self.medians([self.warpgauge, "report", capture], [self.warpgauge, "report", *[capture] * 10])
        met = small.seconds < 1 and small.megabytes < 256
        row("`report`, 1,000 launches", "", small, f"{small.megabytes:.0f} MB", "1 s, 256 MB", met)
        times, sizes = large.seconds / small.seconds, large.megabytes / small.megabytes
        result = f"{large.megabytes:.0f} MB; {times:.1f} times the time, {sizes:.1f} times the memory"
        row("`report`, 10,000 launches", "", large, result, "12 times", max(times, sizes) <= 12)


SCENARIOS = [
    "one",
    "full",
    "experiments",
    "addresses",
    "many",
    "resident",
    "check",
    "clean",
    "idle",
    "report",
    "triage",
    "remedies",
    "gaps",
    "timeline",
    "blocks",
    "capsule",
]


def parse_options():
    parser = argparse.ArgumentParser(prog="scripts/bench", description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=f"of {', '.join(SCENARIOS)} (default: all)")
    parser.add_argument("-n", "--repeats", type=int, default=3, help="runs of each command (default: 3)")
    parser.add_argument(
        "--slow-repeats", type=int, default=1, help="baseline runs of many, resident and clean (default: 1)"
    )
    parser.add_argument("--no-baseline", action="store_true", help="time warpgauge only")
    parser.add_argument("--capture", type=Path, help="for report: a capture of 1,000 launches, made if it is missing")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="save the captures of triage and timeline there")
    parser.add_argument("--blocks", type=int, default=1000, help="for blocks: how many in a row (default: 1000)")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for one command (default: 300)")
    parser.add_argument("--build", type=Path, default=ROOT / "build", metavar="DIR", help="the build folder")
    parser.add_argument("--no-build", action="store_true", help="use the build folder as it is")
    options = parser.parse_intermixed_args()
    if unknown := [name for name in options.scenarios if name not in SCENARIOS]:
        parser.error(f"no scenario {unknown[0]}; there are {', '.join(SCENARIOS)}")
    if options.repeats < 1:
        parser.error("--repeats must be at least 1")
    options.build = options.build.resolve()
    return options


def build(folder):
    configure = ["cmake", "-S", ROOT, "-B", folder, "-DWARPGAUGE_TESTS=ON"]
    targets = [
        "warpgauge",
        "warpgauge_inject",
        "warpgauge-runner",
        "gpu_test_programs",
        "bench_baseline",
        "bench_programs",
    ]
    for command in (configure, ["cmake", "--build", folder, "-j", str(os.cpu_count()), "--target", *targets]):
        if subprocess.run(command, stdout=sys.stderr, check=False).returncode != 0:
            sys.exit("The build failed. scripts/demo installs what it needs.")


def main():
    options = parse_options()
    device = f"{ask_gpu('name')}, driver {ask_gpu('driver_version')}"
    if not options.no_build:
        build(options.build)
    print(f"{device}. Whole-process medians of {options.repeats} (the slow baselines: {options.slow_repeats}).\n")
    print("| Scenario | Baseline | warpgauge | Result | Target | |\n|---|---|---|---|---|---|", flush=True)
    failures = []
    with tempfile.TemporaryDirectory(prefix="warpgauge-bench-") as folder:
        bench = Bench(options, Path(folder))
        for name in options.scenarios or SCENARIOS:
            try:
                if hasattr(bench, name):
                    getattr(bench, name)()
                else:
                    for cells in getattr(whole_programs, name)(bench):
                        row(*cells)
            except (BenchError, OSError) as error:
                failures.append(f"{name} failed: {error}")
    if bench.agreeing:
        print(f"\n{bench.agreeing} values of exactly repeatable counters agree with the baseline's.")
    return "\n".join(failures) or 0


if __name__ == "__main__":
    sys.exit(main())
