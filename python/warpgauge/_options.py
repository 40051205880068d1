"""Keyword arguments as words of the command line, so that both mean the same."""

import os
from collections.abc import Iterable, Mapping
from typing import TypeAlias

_Word: TypeAlias = str | int | float | os.PathLike[str]
Option: TypeAlias = _Word | Iterable[_Word] | None

_FLAGS = {
    "kernels": "kernel-name",
    "sections": "section",
    "skip": "launch-skip",
    "count": "launch-count",
    "pairs": "pair",
}
_YES_OR_NO = {"addresses", "counters", "defer", "experiments", "import_source", "profile_from_start"}


def words_of(options: Mapping[str, Option]) -> list[str]:
    words = []
    for name, value in options.items():
        flag = "--" + _FLAGS.get(name, name.replace("_", "-"))
        if isinstance(value, bool) and name in _YES_OR_NO:
            words += [flag, "yes" if value else "no"]
        elif value is True:
            words.append(flag)
        elif value is not None and value is not False:
            for item in [value] if isinstance(value, str | int | float | os.PathLike) else value:
                words.append(f"{flag}={os.fspath(item) if isinstance(item, os.PathLike) else item}")
    return words
