"""Says why a CUDA kernel is slow, from inside the process that launches it.

with warpgauge.profile(kernels="matmul") as report:
    step()
print(report)
"""

from . import _core
from ._blocks import attach, profile, triage
from ._errors import Error, InputError, MeasureError, MeasureWarning, Problem
from ._installation import cmake_prefix
from ._launch import Experiment, Finding, Launch, TimePart
from ._report import Diff, Report, diff, load
from ._sweep import Sweep, Trial, sweep

__version__ = _core.version
__all__ = [
    "Diff",
    "Error",
    "Experiment",
    "Finding",
    "InputError",
    "Launch",
    "MeasureError",
    "MeasureWarning",
    "Problem",
    "Report",
    "Sweep",
    "TimePart",
    "Trial",
    "attach",
    "cmake_prefix",
    "diff",
    "load",
    "profile",
    "sweep",
    "triage",
]
