"""Reports, and the differences between two."""

import html
import json
import os
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from . import _core
from ._errors import InputError, Problem, pass_on_warnings
from ._launch import Launch, launch_from
from ._options import Option, words_of

if TYPE_CHECKING:
    import pandas


def _framed(page: str) -> str:
    """A notebook runs the page's script, and keeps its styles apart, only in a frame."""
    style = "width:100%;height:640px;border:0;resize:vertical"
    return f'<iframe title="warpgauge" sandbox="allow-scripts" style="{style}" srcdoc="{html.escape(page)}"></iframe>'


class Report:
    """What a block measured or `load` read. Printed, it is the text report; in a notebook, it is the HTML page."""

    def __init__(self, finish: Callable[[], _core.Report]) -> None:
        self._finish = finish

    def render(self, format: str = "text", **options: Option) -> str:
        """As `--format` gives it, with options such as `page="summary"` or, for a triage, `by="operator"`."""
        text = self._finish().render(format, words_of(options))
        pass_on_warnings(_core.last_warnings())
        return text

    def to_dict(self) -> dict[str, Any]:
        """The JSON report."""
        return dict(json.loads(self.render("json")))

    def digest(self) -> str:
        """JSON of under 2 KB a launch, for a tuning script or a coding agent."""
        return self.render("digest")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the capture, which `load` and the command line read. It replaces a file of that name."""
        self._finish().save(os.fspath(path))

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each launch, and a column for each metric."""
        import pandas

        return pandas.DataFrame(
            {name: getattr(launch, name) for name in ("name", "grid", "block", "status", "verdict", "repeats")}
            | {"warnings": [finding.rule for finding in launch.warnings]}
            | launch.metrics
            for launch in self.launches
        )

    @cached_property
    def _data(self) -> dict[str, Any]:
        return self.to_dict()

    @cached_property
    def launches(self) -> list[Launch]:
        """In the order in which they were made."""
        return [launch_from(launch) for launch in self._data["launches"]]

    @property
    def ranking(self) -> list[dict[str, Any]]:
        """The rows of a triage, the largest saving first, as in its JSON; otherwise empty."""
        return list(self._data.get("ranking", []))

    @property
    def remedies(self) -> list[dict[str, Any]]:
        """The changes to the program that a triage advises, the largest saving first, as in its JSON."""
        return list(self._data.get("remedies", []))

    @property
    def problems(self) -> list[Problem]:
        """Why something was not measured: those of the whole block, then those of its launches."""
        whole = [Problem(**problem) for problem in self._data["problem_details"]]
        return list(dict.fromkeys(whole + [problem for launch in self.launches for problem in launch.problems]))

    def __str__(self) -> str:
        return self.render()

    def _repr_html_(self) -> str:
        return _framed(self.render("html"))


class Diff:
    """What got faster or slower between two reports, and why. It is printed and shown as a report is."""

    def __init__(self, before: Report, after: Report, pairs: Iterable[str]) -> None:
        self._before, self._after, self._words = before, after, words_of({"pairs": pairs})
        self._text = self.render()

    def render(self, format: str = "text") -> str:
        """As `warpgauge diff --format` gives it."""
        return self._before._finish().diff_to(self._after._finish(), format, self._words)

    def to_dict(self) -> dict[str, Any]:
        """The JSON of `warpgauge diff`."""
        return dict(json.loads(self.render("json")))

    def __str__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return _framed(self.render("html"))


def load(path: str | os.PathLike[str], **options: Option) -> Report:
    """Reads a capture, with options of `warpgauge report` such as `kernels` and `rules`. It needs no GPU."""
    loaded = _core.Report.load(os.fspath(path), words_of(options))
    pass_on_warnings(_core.last_warnings())
    return Report(lambda: loaded)


def diff(before: Report, after: Report, pairs: Iterable[str] = ()) -> Diff:
    """Compares two reports. Kernels of different names are paired by texts of the form "old=new"."""
    if not isinstance(before, Report) or not isinstance(after, Report):
        raise InputError("bad-input", "diff takes two reports.", "Read a file with warpgauge.load().")
    return Diff(before, after, pairs)
