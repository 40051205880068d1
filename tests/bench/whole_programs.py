"""The benchmark's rows for triage, the timeline and Python. Each function takes the Bench, and yields rows."""

import json
import re
import statistics
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "support"))
import our_wheel  # noqa: E402

STEP = ["--nvtx-include", "step"]
WORK = ["--nvtx-include", "work"]
MILLION = 1_000_000


def training(*words):
    return [sys.executable, HERE.parent / "gpu/programs/torch_models.py", "training", *words]


def seconds_of_work(bench):
    return int(re.findall(r"took (\d+) ns", bench.read("stderr"))[-1]) / 1e9


def from_the_step_on(bench, command):
    """The cost, and the seconds from the step to the end, since the time to import PyTorch varies."""
    times = bench.folder / "times"
    cost = bench.run(command, {"MODEL_TIMES": str(times)})
    return cost, time.time() - float(times.read_text().split()[-1])


def triage(bench):
    def rank(steps):
        log = bench.folder / "ranking.json"
        output = ["--format", "json", "--log-file", log, *bench.keep(f"training-{steps}")]
        cost, seconds = from_the_step_on(bench, [bench.warpgauge, "triage", *STEP, *output, "--", *training(steps)])
        return cost, seconds, json.loads(log.read_text())

    _, plain = from_the_step_on(bench, training("1"))
    step, result = seconds_of_work(bench), bench.read("stdout")
    cost, seconds, report = rank("1")
    added = seconds - plain
    jobs = [job for row in report["ranking"] if row["kind"] == "kernel" for job in row["jobs"]]
    title = f"`triage`, a training step of {len(jobs)} distinct launches"
    yield title, f"{step * 1e3:.1f} ms unprofiled", "", f"{added:.1f} s more", "4 s more", added <= 4
    same = bench.read("stdout") == result
    yield "Its result", "", "", "the same bits" if same else "differs", "the same bits", same
    total, launches = sum(job["total_ns"] for job in jobs), report["totals"]["launches"]
    named = sum(job["total_ns"] for job in jobs if job["origin"]["operator"]) / total
    yield "Its kernels' time with an operator", "", "", f"{named:.0%}", "over 90%", named > 0.9

    bench.run(training("1", "profiler"))
    theirs = json.loads(bench.read("stdout"))
    gap = launches / theirs["launches"] - 1
    yield "Its launches, against `torch.profiler`", theirs["launches"], launches, f"{gap:+.1%}", "2%", abs(gap) <= 0.02
    gap = total / theirs["total_ns"] - 1
    yield (
        "Their time",
        f"{theirs['total_ns'] / 1e6:.1f} ms",
        f"{total / 1e6:.1f} ms",
        f"{gap:+.1%}",
        "10%",
        abs(gap) <= 0.1,
    )

    tenfold, longer, _ = rank("10")
    times, sizes = longer / seconds, tenfold.megabytes / cost.megabytes
    yield (
        "Ten steps",
        "",
        "",
        f"{times:.1f} times the time, {sizes:.1f} times the memory",
        "10 times",
        max(times, sizes) <= 10,
    )


def remedies(bench):
    """Four models' first remedies. A launch-bound step is scaled by the host's speed, which differs between runs."""
    for steps, cases in (
        (1, ("cnn+fuse", "training+attention")),
        (10, ("decode+cuda-graph", "compiled+cuda-graph")),
    ):
        program = [sys.executable, HERE.parent / "gpu/programs/torch_remedies.py", f"--steps={steps}"]
        models = [case.partition("+")[0] for case in cases]
        bench.run([*program, "--time", *cases, *models])
        times = json.loads(bench.read("stdout"))
        for model, case in zip(models, cases, strict=True):
            bench.run([*program, model])
            to_exit = time.time() - json.loads(bench.read("stdout"))[f"{model} starts"]
            log = bench.folder / "ranking.json"
            output = ["--format", "json", "--log-file", log, *bench.keep(model)]
            bench.run([bench.warpgauge, "triage", "--nvtx-include", model, *output, "--", *program, model])
            profiled = json.loads(bench.read("stdout"))
            added = time.time() - profiled[f"{model} starts"] - to_exit
            yield f"`triage`, {model}", "", "", f"{added:.1f} s more", "4 s more", added <= 4
            speed = profiled[f"{model} host"] / times[f"{model} host"] if steps > 1 else 1
            yield from rows_of_a_model(json.loads(log.read_text()), case, times[model] * speed, times[case])


def rows_of_a_model(report, case, before, after):
    def compared(title, measured, ranked, most):
        gap = ranked / measured - 1
        return (
            title,
            f"{measured / 1e6:.2f} ms",
            f"{ranked / 1e6:.2f} ms",
            f"{gap:+.0%}",
            f"{most:.0%}",
            abs(gap) <= most,
        )

    rank, remedy = next(entry for entry in enumerate(report["remedies"], 1) if case.endswith(entry[1]["remedy"]))
    yield compared(f"Its remedy {rank}, `{remedy['remedy']}`", before - after, remedy["saves_ns"], 1 / 3)
    yield compared("Its span", before, report["totals"]["busy_ns"] + report["totals"]["idle_ns"], 0.1)
    jobs = [job for row in report["ranking"] if row["kind"] == "kernel" for job in row["jobs"]]
    placed = sum(job["total_ns"] for job in jobs if job["origin"]["module"] and job["origin"]["line"])
    share = placed / sum(job["total_ns"] for job in jobs)
    yield "Its kernels' time with a module and a line", "", "", f"{share:.0%}", "90%", share >= 0.9


def timeline(bench):
    def traced(options, command):
        log = bench.folder / "timeline.json"
        bench.run([bench.warpgauge, "timeline", *options, "--format", "json", "--log-file", log, "--", *command])
        return json.loads(log.read_text())

    alone, beside = [], []
    for _ in range(bench.options.repeats):
        bench.run(training("20"))
        alone.append(seconds_of_work(bench))
        report = traced([*STEP, *bench.keep("training-timeline")], training("20"))
        beside.append(seconds_of_work(bench))
    plain, ours = statistics.median(alone), statistics.median(beside)
    launches = sum(kernel["calls"] for kernel in report["kernels"])
    each = (ours - plain) / launches * 1e6
    result = f"{ours / plain - 1:+.1%}, {each:.1f} us a launch"
    met = ours <= 1.05 * plain or each <= 1.5
    yield "`timeline`, 20 training steps", f"{plain:.3f} s unprofiled", f"{ours:.3f} s", result, "5%, or 1.5 us", met

    flaws = bench.options.build / "tests/gpu/flaws"
    gaps = []
    for mode in ("streaming", "phases"):
        (kernel,) = traced(WORK, [flaws, mode])["kernels"]
        bench.run([bench.warpgauge, *WORK, "--metrics", "dram.bytes", "--format", "json", "--", flaws, mode])
        replayed = json.loads(bench.read("stdout"))["launches"][0]["metrics"]["dram.bytes"]
        gaps.append(kernel["sampled"]["metrics"]["dram.bytes"] / replayed - 1)
    result = " and ".join(f"{gap:+.1%}" for gap in gaps)
    yield "Sampled against replayed DRAM bytes, two kernels", "", "", result, "5%", max(map(abs, gaps)) <= 0.05

    many = [flaws, "many", str(MILLION)]
    plain = bench.run(many)
    ours = bench.run(
        [bench.warpgauge, "timeline", "--format", "html", "--log-file", bench.folder / "page.html", "--", *many]
    )
    extra = ours.seconds - plain.seconds
    result = f"{extra:.1f} s more; {ours.megabytes:.0f} MB, against {plain.megabytes:.0f} MB unprofiled"
    met = extra <= 10 and ours.megabytes < 1024
    yield "`timeline` to HTML, 1,000,000 launches", f"{plain} unprofiled", ours, result, "10 s more, 1 GB", met


def blocks(bench):
    if our_wheel.built_wheel() is None:
        raise OSError("there is no wheel; run scripts/wheel")
    count = bench.options.blocks
    bench.run([sys.executable, HERE / "blocks.py", str(count)], our_wheel.install(bench.folder / "site"))
    found = json.loads(bench.read("stdout"))
    yield "The first block of a process", "", f"{found['first']:.2f} s", "", "", None
    yield 'A later one, `set="basic"`', "", f"{found['basic']:.2f} s", "", "0.15 s", found["basic"] <= 0.15
    yield 'A later one, `metrics="headroom"`', "", f"{found['headroom']:.2f} s", "", "", None
    yield "A later one, the default sections", "", f"{found['default']:.2f} s", "", "0.45 s", found["default"] <= 0.45
    yield "A launch between blocks", "", "", f"{found['between'] * 1e6:.1f} us more", "", None
    times = f"{found['early']:.3f} s at first, {found['late']:.3f} s at last"
    growth = f"{found['host_growth']:+.0f} MB on the host, {found['device_growth']:+.0f} MB on the GPU"
    steady = found["late"] < 1.1 * found["early"] and max(found["host_growth"], found["device_growth"]) < 16
    yield f'{count:,} blocks in a row, `metrics="duration"`', "", times, growth, "no growth", steady
