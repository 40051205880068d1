"""What only the whole pytest run can tell: the warnings of checks that passed, and budgets that no test matched."""

import os
from fnmatch import fnmatch
from pathlib import Path

import pytest

from ._pytest_gate import UPDATE_OUTPUT, Remarks

_NARROWING_OPTIONS = ("keyword", "markexpr", "deselect", "ignore", "ignore_glob", "lf", "stepwise")


def _has_tests_beyond(chosen: list[Path], config: pytest.Config) -> bool:
    roots = [found for pattern in config.getini("testpaths") for found in config.rootpath.glob(pattern)]
    for root in roots or [config.rootpath]:
        for folder, below, files in os.walk(root):
            is_passed_over = "pyvenv.cfg" in files or any(Path(folder).is_relative_to(path) for path in chosen)
            skipped = ["*"] if is_passed_over else config.getini("norecursedirs")
            below[:] = [name for name in below if not any(fnmatch(name, pattern) for pattern in skipped)]
            for name in [] if is_passed_over else files:
                is_test = any(fnmatch(name, pattern) for pattern in config.getini("python_files"))
                if is_test and Path(folder, name) not in chosen:
                    return True
    return False


def _is_narrowed(config: pytest.Config) -> bool:
    if any(config.getoption(name, None) for name in _NARROWING_OPTIONS) or any("::" in word for word in config.args):
        return True
    chosen = [Path(os.path.normpath(config.invocation_params.dir / word)) for word in config.args]
    return _has_tests_beyond(chosen, config)


class Summary:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._lines: list[str] = []
        self._unmatched: set[str] | None = None
        self._ran_every_gated_test = True

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        remarks: Remarks | None = getattr(report, "warpgauge", None)
        if remarks is None:
            return
        self._lines += [f"{report.nodeid}: warning: {warning}" for warning in remarks["warnings"]]
        if (unmatched := remarks["unmatched_budgets"]) is not None:
            self._unmatched = set(unmatched) if self._unmatched is None else self._unmatched & set(unmatched)
        elif not report.passed:
            self._ran_every_gated_test = False

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._unmatched or hasattr(self._config, "workerinput"):
            return
        if (
            self._ran_every_gated_test
            and not session.shouldstop
            and not session.shouldfail
            and not _is_narrowed(self._config)
        ):
            self._lines += [
                f"error: {budget} Correct its 'kernel', or delete it." for budget in sorted(self._unmatched)
            ]
            session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
        else:
            self._lines += [f"warning: {budget} Not every test ran." for budget in sorted(self._unmatched)]

    def pytest_terminal_summary(self, terminalreporter: "pytest.TerminalReporter") -> None:
        text = self._config.stash.get(UPDATE_OUTPUT, "") + "".join(line + "\n" for line in self._lines)
        if text:
            terminalreporter.section("warpgauge")
            terminalreporter.write(text)
