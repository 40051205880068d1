"""The benchmark's rows for lift and try."""

import shutil
import statistics
import subprocess
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "kernels" / "examples"


def compiled(bench, source):
    program = bench.folder / source.stem
    bench.run(["nvcc", "-O3", "-lineinfo", "-arch=native", source, "-o", program])
    return program


def seconds_from_save(bench, command, source):
    """Until the verdict, and until its explanation."""
    verdicts, explanations = [], []
    with subprocess.Popen([*command, "--watch"], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as watch:
        saved = None
        for line in watch.stderr:
            if saved is not None:
                (explanations if "to be saved" in line else verdicts).append(time.perf_counter() - saved)
            if len(explanations) == bench.options.repeats:
                break
            if "to be saved" in line:
                saved = time.perf_counter()
                source.touch()
        watch.kill()
    return statistics.median(verdicts), statistics.median(explanations)


def rows(bench):
    capsule, source = bench.folder / "blur.wgkernel", bench.folder / "edits.cu"
    shutil.copy(EXAMPLES / "blur_edits.cu", source)
    bench.run([bench.warpgauge, "lift", "-k", "blur", "-o", capsule, "--", compiled(bench, EXAMPLES / "denoise.cu")])
    attempt = [bench.warpgauge, "try", capsule, source]
    nvcc = ["nvcc", "-cubin", "-lineinfo", "-arch=native", "-DEDIT=1", source, "-o", bench.folder / "edits.cubin"]
    cold, compiling = bench.medians([*attempt, "-D", "EDIT=1,3", "--rtol", "1e-6"], nvcc)
    yield "`try` from cold, two variants", "", cold, "", "4 s", cold.seconds <= 4
    verdict, why = (each - compiling.seconds for each in seconds_from_save(bench, [*attempt, "-D", "EDIT=1"], source))
    name = "`try --watch`, from a save to its verdict"
    yield name, f"{compiling} nvcc", "", f"{verdict:.2f} s more", "0.3 s more", verdict <= 0.3
    yield "The same, to its explanation", f"{compiling} nvcc", "", f"{why:.2f} s more", "", None

    large = compiled(bench, HERE / "large.cu")
    plain, lifted = bench.medians([large], [bench.warpgauge, "lift", "-k", "twice", "-f", "-o", capsule, "--", large])
    more = lifted.seconds - plain.seconds
    yield "`lift` of 1 GiB, beside 60 GiB", f"{plain} unprofiled", lifted, f"{more:.1f} s more", "3 s more", more <= 3
