"""Two ranks of torchrun, mpirun or srun on one GPU, under one warpgauge and under one each."""

import os
import shutil
import unittest

import harness
from gpu_case import (
    FFMA,
    LOOPBACK,
    ONLY_FFMA,
    PYTHON_TIMEOUT,
    TORCHRUN,
    GpuTest,
    needs,
    program,
    rounds_of,
    script,
    starts_early,
)

RANKS = script("gpu/programs/torch_ranks.py")
ADDITIONS = ("--metrics", "duration", *ONLY_FFMA, "-k", "elementwise", "--all-launches")
COUNT = 1 << 20
TOTAL = f"{COUNT * (COUNT - 1) + 10.0 * COUNT}\n"


@starts_early
@needs("torch")
class Ranks(GpuTest):
    def assert_two_ranks(self, report):
        seen = [(launch["rank"], launch["metrics"][FFMA]) for launch in report["launches"]]
        self.assertEqual(seen, [("0", COUNT)] * 2 + [("1", COUNT)] * 2)
        self.assertEqual([(kernel["ranks"], kernel["launches"]) for kernel in report["kernels"]], [(2, 4)])

    def test_one_warpgauge_wraps_the_launcher(self):
        command = (*TORCHRUN, "--master-port=29611", RANKS[1])
        profiled = harness.warpgauge_json(*ADDITIONS, "--", *command, env=LOOPBACK, timeout=PYTHON_TIMEOUT)
        self.assert_exit(profiled, harness.DONE)
        self.assertEqual(profiled.stdout, TOTAL)
        self.assert_two_ranks(profiled.report)

    def test_one_warpgauge_a_rank(self):
        folder = self.temporary_folder()
        each = (harness.WARPGAUGE, *ADDITIONS, "-o", folder / "%h-%q{RANK}", "--log-file", "/dev/null", *RANKS)
        ran = harness.run(*TORCHRUN, "--master-port=29612", "--no-python", *each, env=LOOPBACK, timeout=PYTHON_TIMEOUT)
        self.assert_exit(ran, 0)
        self.assertEqual(ran.stdout, TOTAL)
        captures = sorted(folder.glob("*.wgcap"))
        self.assert_two_ranks(harness.warpgauge_json("report", *captures).report)
        self.assertIn("rank ", harness.warpgauge("report", *captures).stdout)


class TwoTasks:
    """For launchers of plain programs. A test class gives LAUNCHER, and the variable RANK."""

    PLAIN = program("launch_kinds", "plain")

    def assert_two_ranks(self, profiled):
        self.assert_exit(profiled, harness.DONE)
        self.assertEqual([(launch["rank"], rounds_of(launch)) for launch in profiled.launches], [("0", 20), ("1", 20)])

    def test_one_warpgauge_wraps_the_launcher(self):
        self.assert_two_ranks(harness.warpgauge_json(*ONLY_FFMA, "--", *self.LAUNCHER, *self.PLAIN))

    def test_one_warpgauge_a_rank(self):
        folder = self.temporary_folder()
        each = (harness.WARPGAUGE, *ONLY_FFMA, "-o", folder / f"%q{{{self.RANK}}}", *self.PLAIN)
        self.assert_exit(harness.run(*self.LAUNCHER, *each), 0)
        self.assert_two_ranks(harness.warpgauge_json("report", *sorted(folder.glob("*.wgcap"))))


@unittest.skipUnless(shutil.which("ompi_info"), "no Open MPI")
class MpiRanks(TwoTasks, GpuTest):
    LAUNCHER = ("mpirun", "--allow-run-as-root", "--oversubscribe", "-np", "2")
    RANK = "OMPI_COMM_WORLD_RANK"


@unittest.skipUnless(os.environ.get("SLURM_JOB_NUM_NODES") == "1", "not in a Slurm allocation of one node")
class SlurmRanks(TwoTasks, GpuTest):
    LAUNCHER = ("srun", "--overlap", "--ntasks=2")
    RANK = "SLURM_PROCID"
