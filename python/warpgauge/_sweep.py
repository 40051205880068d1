"""One function, measured for each of several settings."""

import html
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from ._blocks import profile
from ._errors import InputError, MeasureError
from ._launch import Launch
from ._report import Report

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Trial:
    """One setting. `duration` is the nanoseconds of all of its launches, and None if it failed with `error`."""

    setting: Any
    duration: float | None = None
    report: Report | None = field(default=None, repr=False)
    error: Exception | None = None

    @property
    def longest(self) -> Launch | None:
        """The launch that takes the most time."""
        return max(self.report.launches, key=lambda launch: launch.metrics["duration"] or 0) if self.report else None

    def time_by_cause(self) -> dict[str, float]:
        """The time accounts of its launches, summed."""
        times: dict[str, float] = {}
        for launch in self.report.launches if self.report else []:
            for part in launch.time_account:
                times[part.cause] = times.get(part.cause, 0) + part.ns
        return times


def _why_it_lost(trial: Trial, best: Trial) -> str:
    if trial.duration is None or best.duration is None or trial.longest is None:
        return f"{type(trial.error).__name__}: {str(trial.error).strip().partition(chr(10))[0]}"
    if trial is best:
        return "won"
    if trial.report and best.report and not trial.report._finish().takes_longer_than(best.report._finish()):
        return "within the spread of the winner"
    winners = best.time_by_cause()
    extra = {cause: ns - winners.get(cause, 0) for cause, ns in trial.time_by_cause().items()}
    words = {"floor": "more bytes or arithmetic", "unexplained": f"unexplained ({trial.longest.verdict})"}
    causes = sorted(extra, key=extra.__getitem__, reverse=True)[:2]
    large = [cause for cause in causes if extra[cause] > (trial.duration - best.duration) / 5]
    return (
        ", ".join(f"+{extra[cause] / 1000:.1f} us {words.get(cause, cause)}" for cause in large)
        or trial.longest.verdict
    )


class Sweep:
    """The trials, the fastest first. Printed or in a notebook, it is a table of why each lost."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        self.trials = sorted(trials, key=lambda trial: (trial.duration is None, trial.duration or 0))
        self.best = self.trials[0]

    def rows(self) -> list[dict[str, Any]]:
        """For each trial: setting, duration, slowdown, headroom and why."""
        return [
            {
                "setting": trial.setting,
                "duration": trial.duration,
                "slowdown": trial.duration / self.best.duration if trial.duration and self.best.duration else None,
                "headroom": trial.longest.metrics.get("headroom") if trial.longest else None,
                "why": _why_it_lost(trial, self.best),
            }
            for trial in self.trials
        ]

    def to_pandas(self) -> "pandas.DataFrame":
        """The rows as a frame."""
        import pandas

        return pandas.DataFrame(self.rows())

    def __str__(self) -> str:
        def number(value: float | None, pattern: str, scale: float = 1) -> str:
            return "n/a" if value is None else pattern.format(value / scale)

        table = [("setting", "duration", "slowdown", "headroom", "why")]
        for row in self.rows():
            setting = row["setting"]
            name = " ".join(f"{k}={v}" for k, v in setting.items()) if isinstance(setting, Mapping) else str(setting)
            ratios = (number(row["slowdown"], "{:.2f}x"), number(row["headroom"], "{:.1f}x"))
            table.append((name, number(row["duration"], "{:.1f} us", 1000), *ratios, row["why"]))
        width = max(len(row[0]) for row in table)
        return "".join(f"{a:<{width}}  {b:>10}  {c:>8}  {d:>8}  {e}\n" for a, b, c, d, e in table)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"


def _try(function: Callable[..., object], setting: Any, warm_up: bool, options: dict[str, Any]) -> Trial:
    def call() -> object:
        return function(**setting) if isinstance(setting, Mapping) else function(setting)

    try:
        if warm_up:
            call()
        with profile(**{"all_launches": True, **options}) as report:
            call()
    except InputError:
        raise
    except Exception as error:  # such as a tile that does not fit
        return Trial(setting, error=error)
    durations = [launch.metrics.get("duration") for launch in report.launches]
    if None in durations:
        return Trial(setting, error=MeasureError("no-value", "One of its launches has no duration."))
    return Trial(setting, sum(filter(None, durations)), report)


def sweep(function: Callable[..., object], settings: Iterable[Any], *, warm_up: bool = True, **options: Any) -> Sweep:
    """Measures `function` for each setting, and says which won and why the others lost.

    A setting that is a mapping is passed as keyword arguments, and any other as the one argument. With `warm_up`, the
    function is first called unmeasured, so that it can compile. `options` are those of `profile`. A setting that raises
    is a row of the table; if all do, the first exception is raised.
    """
    trials = [_try(function, setting, warm_up, options) for setting in settings]
    if not trials:
        raise InputError("bad-input", "There is no setting to measure.")
    result = Sweep(trials)
    if result.best.error is not None:
        raise result.best.error
    return result
