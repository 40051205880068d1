"""The pytest plug-in's entry point. Every pytest run loads it, so it uses nothing that an old pytest lacks."""

from __future__ import annotations

import pluggy
import pytest

_NEEDS = "warpgauge needs pytest 7 and pluggy 1.2 or later: pip install 'warpgauge[pytest]'"
_IS_SUPPORTED = hasattr(pytest, "StashKey") and tuple(map(int, pluggy.__version__.split(".")[:2])) >= (1, 2)


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("warpgauge")
    group.addoption("--warpgauge", action="store_true", help="gate the kernels of every test; fails without a GPU")
    group.addoption(
        "--warpgauge-config", metavar="FILE", help="the configuration (default: the nearest warpgauge.yaml)"
    )
    group.addoption(
        "--warpgauge-update-baseline", action="store_true", help="write the gated kernels to its baseline instead"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        "warpgauge(enabled=True, **options): gate this test's kernels; options are those of warpgauge.profile",
    )
    if _IS_SUPPORTED:
        from ._pytest_gate import Gate
        from ._pytest_summary import Summary

        config.pluginmanager.register(Gate(config), "warpgauge-gate")
        config.pluginmanager.register(Summary(config), "warpgauge-summary")
    elif config.getoption("warpgauge") or config.getoption("warpgauge_update_baseline"):
        raise pytest.UsageError(_NEEDS)


def pytest_runtest_setup(item: pytest.Item) -> None:
    if not _IS_SUPPORTED and (
        item.get_closest_marker("warpgauge") or "warpgauge_report" in getattr(item, "fixturenames", ())
    ):
        pytest.fail(_NEEDS, pytrace=False)
