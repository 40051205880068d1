"""Gates the kernels that tests and their fixtures launch, as `warpgauge check` gates a program's."""

import json
import os
import shutil
import tempfile
import uuid
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypedDict

import pytest

from . import _core
from ._blocks import Block, attach
from ._errors import Error
from ._options import Option
from ._report import Report


class Remarks(TypedDict):
    """What a gated test's report carries, as its attribute `warpgauge`."""

    warnings: list[str]
    unmatched_budgets: list[str] | None  # None if nothing was judged


_BLOCK = pytest.StashKey[Block]()
_REMARKS = pytest.StashKey[Remarks]()
UPDATE_OUTPUT = pytest.StashKey[str]()


def _options(item: pytest.Item) -> tuple[bool, dict[str, Option]]:
    """Whether the test is gated, and its marker's options."""
    marker = item.get_closest_marker("warpgauge")
    options = dict(marker.kwargs) if marker else {}
    if marker and marker.args:
        options["kernels"] = marker.args
    return bool(options.pop("enabled", True) and (marker or item.config.getoption("warpgauge"))), options


def _launched_nothing(report: Report) -> bool:
    return [problem.code for problem in report.problems] == ["no-match"]


def _warnings_in(checked: dict[str, Any]) -> list[str]:
    return checked["gate"]["warnings"] + [  # type: ignore[no-any-return]
        f"{kernel['name']}: {item['message']} [{item['rule']}]"
        for kernel in checked["kernels"]
        for item in kernel["items"]
        if item["state"] == "minor" and item["severity"] != "info"
    ]


class Gate:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._start = config.invocation_params.dir  # a test may change the working folder
        given = config.getoption("warpgauge_config")
        self._config_file = self._start / str(given) if given else None
        self._updates = bool(config.getoption("warpgauge_update_baseline"))
        self._writes_baseline = self._updates and not hasattr(config, "workerinput")
        self._item: pytest.Item | None = None  # the gated test that is running
        self._unjudged: list[Report] = []
        # Where an update gathers the captures of all workers.
        self._folder: str = getattr(config, "workerinput", {}).get("warpgauge_captures", "")
        if self._writes_baseline:
            self._folder = tempfile.mkdtemp(prefix="warpgauge-")
            config.add_cleanup(lambda: shutil.rmtree(self._folder))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """xdist calls this for each worker."""
        node.workerinput["warpgauge_captures"] = self._folder

    # Kernels of cuBLAS and cuDNN can be replayed only if CUDA starts after `attach`. If that fails, so will the blocks.
    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> None:
        if self._config.getoption("warpgauge"):
            with suppress(Error):
                attach()

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if any(_options(item)[0] or "warpgauge_report" in getattr(item, "fixturenames", ()) for item in session.items):
            with suppress(Error):
                attach()

    @contextmanager
    def _in_start_folder(self) -> Iterator[None]:
        """The configuration is looked for from there."""
        folder = os.getcwd()
        os.chdir(self._start)
        try:
            yield
        finally:
            os.chdir(folder)

    def _check(self, format: str, *arguments: str | Path) -> tuple[bool, str]:
        """Whether the check passed, and its report or why there is none."""
        words = [*(["--config", self._config_file] if self._config_file else []), *arguments]
        try:
            with self._in_start_folder():
                code, report, notices = _core.check(format, list(map(str, words)))
        except Error as error:
            return False, f"warpgauge: {error.detail}\n"
        return code == 0, "".join(f"warpgauge: {line}\n" for line in notices.splitlines()) + report

    def _begin(self, item: pytest.Item, name: str) -> Block:
        gated, options = _options(item)
        block = (
            Block("check", {**options, "config": self._config_file, "test": name})
            if gated
            else Block("profile", options)
        )
        with self._in_start_folder():
            block.begin()
        return block

    @contextmanager
    def _ending(self, block: Block) -> Iterator[None]:
        try:
            yield
        except BaseException:
            with suppress(Error):
                block.end()
            raise
        block.end()

    @contextmanager
    def _around_fixtures(self, name: str) -> Iterator[None]:
        """If no block can begin, another is open and measures them, or the test's own will say why."""
        block = None
        with suppress(Error, FileNotFoundError):
            block = self._begin(self._item, name) if self._item else None
        if block is None:
            yield
            return
        Block.giving_way = block
        try:
            with self._ending(block):
                yield
        finally:
            Block.giving_way = None
        if not _launched_nothing(block.report):
            self._unjudged.append(block.report)

    def _judge(self, item: pytest.Item) -> None:
        reports, self._unjudged = self._unjudged, []
        if not reports:
            return
        # Only its owner can enter it. Captures hold the source of kernels.
        folder = Path(self._folder if self._updates else tempfile.mkdtemp(prefix="warpgauge-"))
        captures = [folder / f"{uuid.uuid4().hex[:12]}.wgcap" for _ in reports]
        for report, capture in zip(reports, captures, strict=True):
            capture.touch(mode=0o600)
            report.save(capture)
        if self._updates:
            return
        passed, text = self._check("json", *captures)
        checked = json.loads(text) if text.startswith("{") else {"kernels": []}
        item.stash[_REMARKS] = Remarks(
            warnings=_warnings_in(checked) if passed else [],
            unmatched_budgets=checked["gate"]["unmatched_budgets"] if checked["kernels"] else None,
        )
        if not passed:
            where = "The capture is" if len(captures) == 1 else "The captures are"
            pytest.fail(f"{self._check('text', *captures)[1]}\n{where} {' '.join(map(str, captures))}", pytrace=False)
        shutil.rmtree(folder)

    @pytest.fixture
    def warpgauge_report(self, request: pytest.FixtureRequest) -> Report:
        """The report of what the test has launched. Its first use ends the measuring."""

        def finish() -> _core.Report:
            if _BLOCK not in request.node.stash:
                raise RuntimeError("warpgauge_report can be read only in the test itself, or after it")
            return request.node.stash[_BLOCK].end()  # type: ignore[no-any-return]

        return Report(finish)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> Generator[None, None, None]:
        self._item = item if _options(item)[0] else None
        self._unjudged = []
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: Any, request: Any) -> Generator[None, object, object]:
        if self._item is None or getattr(fixturedef.func, "__module__", "").startswith(("_pytest.", __name__)):
            return (yield)
        # One that serves several tests has an entry of its own, whichever of them comes first.
        is_shared = fixturedef.scope != "function"
        owner = request.node.nodeid if is_shared else self._item.nodeid
        parameter = f"[{request.param_index}]" if is_shared and hasattr(request, "param") else ""
        with self._around_fixtures(f"{owner or 'session'}, fixture {fixturedef.argname}{parameter}"):
            return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        if self._item is None and "warpgauge_report" not in getattr(item, "fixturenames", ()):
            return (yield)
        try:
            block = item.stash[_BLOCK] = self._begin(item, item.nodeid)
        except Error as error:
            if error.code == "no-gpu" and not self._config.getoption("warpgauge"):
                pytest.skip(f"warpgauge: {error}")
            raise pytest.fail.Exception(f"warpgauge: {error}", pytrace=False) from None
        with self._ending(block):
            yield
        if self._item is None:
            return
        # A marked test must launch something.
        if not _launched_nothing(block.report) or (item.get_closest_marker("warpgauge") and not self._unjudged):
            self._unjudged.append(block.report)
        self._judge(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_teardown(self, item: pytest.Item) -> Generator[None, None, None]:
        self._unjudged = []  # those of a test that has failed by itself
        if not getattr(item, "fixturenames", ()):
            return (yield)
        with self._around_fixtures(f"{item.nodeid}, teardown"):
            yield
        self._judge(item)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self, item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        if _options(item)[0]:
            nothing: Remarks = {"warnings": [], "unmatched_budgets": None}
            vars(report)["warpgauge"] = item.stash.get(_REMARKS, nothing)
            item.stash[_REMARKS] = nothing
        return report

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if not self._writes_baseline:
            return
        captures = sorted(Path(self._folder).iterdir())
        nothing = False, "No gated test launched a kernel.\n"
        passed, text = self._check("text", "--update-baseline", *captures) if captures else nothing
        self._config.stash[UPDATE_OUTPUT] = text
        if not passed:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED
