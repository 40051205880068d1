"""Measuring what a `with` block launches."""

import functools
import sys
import warnings
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from types import TracebackType
from typing import Any, ClassVar

from . import _core
from ._errors import Error, InputError, MeasureError, MeasureWarning, pass_on_warnings
from ._installation import wheel_folders
from ._options import Option, words_of
from ._report import Report


@functools.cache
def _name_wheels() -> None:
    _core.search_in(wheel_folders())


@functools.cache
def _explain_clash_with_torch() -> None:
    """Left to itself, torch.profiler prints an error's number and records no kernel."""
    profiler = sys.modules["torch.profiler"].profile
    start = profiler.start

    @functools.wraps(start)
    def start_with_warning(self: Any) -> Any:
        message = "torch.profiler will see no GPU work: CUPTI serves one tool in a process, and warpgauge came first."
        warnings.warn(f"{message} Use warpgauge.triage(), or another process.", MeasureWarning, stacklevel=3)
        return start(self)

    profiler.start = start_with_warning


def _after_attaching() -> None:
    if "torch.profiler" in sys.modules:
        _explain_clash_with_torch()


def attach() -> None:
    """Starts to follow this process's CUDA calls and NVTX ranges, for the rest of its life.

    A block does that too. Call this before CUDA starts for all figures of cuBLAS and cuDNN kernels, and for CUDA
    graphs or a first NVTX range from before the block.
    """
    _name_wheels()
    _core.attach()
    _after_attaching()


class Block(AbstractContextManager[Report]):
    """Can be entered any number of times, and gives a new report each time."""

    # The pytest plug-in's block around a fixture, which ends when the fixture begins one of its own.
    giving_way: ClassVar["Block | None"] = None

    def __init__(self, command: str, options: Mapping[str, Option]) -> None:
        self._words = [command, *words_of(options)]
        self._results: list[_core.Report] = []
        self._warnings = ""
        self.is_open = False

    def begin(self) -> Report:
        _name_wheels()
        if Block.giving_way is not None and self._words[0] != "check":
            Block.giving_way.end()
        _core.begin(self._words)
        self.is_open = True
        self._warnings = _core.last_warnings()
        _after_attaching()
        results = self._results = []

        def result() -> _core.Report:
            if not results:
                raise InputError("bad-input", "The report is there only after its block has ended.")
            return results[0]

        self.report = Report(result)
        return self.report

    def end(self) -> _core.Report:
        if self.is_open:
            self.is_open = False
            self._results.append(_core.end())
            self._warnings += _core.last_warnings()
        return self.report._finish()

    def __enter__(self) -> Report:
        return self.begin()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        if error is not None:
            with suppress(Error):  # the block's own exception tells more
                self.end()
            return
        self.end()
        pass_on_warnings(self._warnings)
        problems = self.report.problems
        if problems and not self.report.ranking and all(launch.status == "skipped" for launch in self.report.launches):
            raise MeasureError(problems[0].code, problems[0].detail, problems[0].remedy)
        for problem in problems:
            warnings.warn(f"{problem} [{problem.code}]", MeasureWarning, stacklevel=2)


def profile(
    kernels: str | Iterable[str] | None = None,
    *,
    metrics: str | Iterable[str] | None = None,
    set: str | None = None,
    **options: Option,
) -> AbstractContextManager[Report]:
    """Measures the first launch of each kernel, shape and set of scalar arguments inside the block, on any thread.

    The program keeps the results of its own launches. The report can be read once the block has ended.

    Args:
        kernels: Only kernels in whose name one of these regexes is found.
        metrics: Metrics or CUPTI counters; without a set, only these are collected.
        set: "basic" for the verdict and the headroom, "detailed" (the default) or "roofline".
        options: Any other option of the command line, with underscores: `exclude`, `sections`, `skip`, `count`,
            `all_launches=True`, `rules`, `cache_control`, `timeout`, `time_budget`.

    Raises:
        InputError: For a bad option.
        MeasureError: If nothing could be measured. If only a part could not, a MeasureWarning says why.
    """
    return Block("profile", {"kernels": kernels, "metrics": metrics, "set": set, **options})


def triage(kernels: str | Iterable[str] | None = None, **options: Option) -> AbstractContextManager[Report]:
    """Finds remedies, and ranks the block's kernels, copies and gaps, as `warpgauge triage` does.

    The block runs once, and the time that measuring takes is left out. Options and errors are as for `profile`.
    """
    return Block("triage", {"kernels": kernels, **options})
