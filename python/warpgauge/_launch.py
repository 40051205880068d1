"""One launch of a report. Times are nanoseconds, shares run from 0 to 1, and what is missing is None."""

from dataclasses import dataclass, field
from typing import Any

from ._errors import Problem


def _place(entry: dict[str, Any]) -> tuple[str | None, int | None]:
    location = entry.get("location", {})
    return location.get("file"), location.get("line")


@dataclass(frozen=True)
class Finding:
    """What a rule says of a launch."""

    rule: str
    title: str
    severity: str
    message: str
    advice: str
    estimated_speedup: float | None
    file: str | None
    line: int | None
    basis: str


@dataclass(frozen=True)
class TimePart:
    """A part of a launch's duration."""

    cause: str
    ns: float
    rule: str | None
    file: str | None
    line: int | None
    basis: str


@dataclass(frozen=True)
class Experiment:
    """The launch, timed with one change. With `one_line`, only the instructions of that source line were changed."""

    change: str
    duration_ns: float
    speedup: float
    one_line: bool
    file: str | None
    line: int | None


@dataclass(frozen=True)
class Launch:
    """A kernel's launch. `repeats` counts the later ones of the same shape, which were not measured."""

    id: int
    kernel: str
    name: str
    grid: tuple[int, ...]
    block: tuple[int, ...]
    status: str
    verdict: str
    repeats: int = field(repr=False)
    summary: str = field(repr=False)
    metrics: dict[str, float | None] = field(repr=False)
    missing: dict[str, str] = field(repr=False)
    findings: list[Finding] = field(repr=False)
    time_account: list[TimePart] = field(repr=False)
    problems: list[Problem] = field(repr=False)
    experiments: list[Experiment] = field(repr=False)

    @property
    def warnings(self) -> list[Finding]:
        """The findings that `check` would fail."""
        return [finding for finding in self.findings if finding.severity != "info"]


def launch_from(data: dict[str, Any]) -> Launch:
    return Launch(
        **{
            key: data[key]
            for key in ("id", "kernel", "name", "status", "verdict", "repeats", "summary", "metrics", "missing")
        },
        grid=tuple(data["grid"]),
        block=tuple(data["block"]),
        findings=[
            Finding(
                f["rule"],
                f["title"],
                f["severity"],
                f["message"],
                f["advice"],
                f.get("estimated_speedup"),
                *_place(f),
                f["basis"],
            )
            for f in data["findings"]
        ],
        time_account=[
            TimePart(part["cause"], part["ns"], part.get("rule"), *_place(part), part["basis"])
            for part in data["time_account"]
        ],
        problems=[Problem(**problem) for problem in data["problem_details"]],
        experiments=[
            Experiment(e["change"], e["duration_ns"], e["speedup"], e["one_line"], *_place(e))
            for e in data["experiments"]
        ],
    )
