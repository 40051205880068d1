"""What can go wrong. The manual's page on messages lists the codes."""

import warnings
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """Why something was not measured, and what to do about it."""

    code: str
    detail: str
    remedy: str = ""

    def __str__(self) -> str:
        return f"{self.detail} {self.remedy}".strip()


class Error(Exception):
    """A failure of warpgauge's, with the `code`, `detail` and `remedy` of its problem."""

    def __init__(self, code: str, detail: str, remedy: str = "") -> None:
        super().__init__(code, detail, remedy)
        self.code, self.detail, self.remedy = code, detail, remedy

    def __str__(self) -> str:
        return f"{Problem(self.code, self.detail, self.remedy)} [{self.code}]"


class InputError(Error, ValueError):
    """A bad option, definition or file."""


class MeasureError(Error, RuntimeError):
    """Nothing could be measured."""


class MeasureWarning(RuntimeWarning):
    """Some of a block could not be measured; its report has the rest. Or an option had no effect."""


def pass_on_warnings(lines: str) -> None:
    """Raises the library's warnings at the line that called our caller."""
    for line in lines.splitlines():
        warnings.warn(line, MeasureWarning, stacklevel=3)


def error_for(code: str, detail: str, remedy: str) -> Error:
    return (InputError if code == "bad-input" else MeasureError)(code, detail, remedy)
